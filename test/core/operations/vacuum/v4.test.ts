import { expect, test } from 'vitest';
import { diagnoseHome, repairHome } from '../doctor/support.ts';
import { loadV4Snapshot } from '../../../oracles/session-model.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../../support/operations.ts';
import { readTexts, createTempHome } from '../../../support/homes.ts';
import { readRows, type Row, writeLog } from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { writeRichLog } from '../../../support/rich-log.ts';

const FIRST_SEED = Number(process.env.SEED ?? 1);
const LOG_COUNT = 40;

function createV4Home() {
  const home = createTempHome();
  const paths = Array.from(
    { length: LOG_COUNT },
    (_, index) => writeRichLog(home, FIRST_SEED + index, { version: 4 }).path,
  );
  return { home, paths };
}

test('DSH 0.2.0 loads an equal snapshot from a vacuumed v4 log, and restore reproduces its text', async () => {
  const { home, paths } = createV4Home();
  const [expectedSnapshots, texts] = [paths.map(loadV4Snapshot), readTexts(home)];
  const { files } = assertStatuses(await vacuumAll(home), 'vacuumed', 'below-threshold');
  expect(files.filter((file) => file.eventsAfter! < file.eventsBefore!).length).toBeGreaterThan(
    LOG_COUNT / 2,
  );
  expect(paths.map(loadV4Snapshot)).toEqual(expectedSnapshots);
  assertStatuses(await restoreHome(home), 'restored', 'nothing-to-restore');
  expect(readTexts(home)).toEqual(texts);
});

test('the doctor reports valid v4 logs as healthy', async () => {
  const { home } = createV4Home();
  expect((await diagnoseHome(home)).map(({ status }) => status)).toEqual(Array(LOG_COUNT).fill('healthy'));
});

test('DSH 0.2.0 accepts a v4 log that was repaired after losing events', async () => {
  const { home, paths } = createV4Home();
  const random = new Random(FIRST_SEED);
  for (const path of paths) {
    const rows = readRows(path);
    const from = random.nextBetween(1, rows.length - 8);
    const to = from + random.nextBetween(2, 6);
    // A fork that has lost the end of its inherited part is ambiguous, and goes to quarantine.
    const isRetained = (row: Row, index: number) => index < from || index >= to || row.data.inherited;
    writeLog(home, rows.filter(isRetained));
    expect(() => loadV4Snapshot(path)).toThrow();
  }
  const results = await repairHome(home);
  expect(results.map(({ status, message }) => message ?? status)).toEqual(Array(LOG_COUNT).fill('repaired'));
  for (const path of paths) expect(loadV4Snapshot(path).messages, path).not.toEqual([]);
});
