import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCliInProcess } from '../../../cli/support.ts';
import { createTempHome } from '../../../support/homes.ts';
import { readRows } from '../../../support/log-file.ts';
import { restoreHome, vacuumAll, vacuumHome } from '../../../support/operations.ts';
import { writeRichLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const writeV3Log = (home: string) => writeRichLog(home, 1, { version: 3, words: 200, unfinished: false });

const countStreamFragments = (path: string) =>
  readRows(path)
    .flatMap(({ data }) => data?.stream ?? [])
    .reduce((sum, { texts, args }) => sum + ((texts ?? args)?.length ?? 1), 0);

test('from v2 on, a vacuum and its restore report the same events and the stream fragments on disk', async () => {
  const home = createTempHome();
  const { path, rows } = writeV3Log(home);
  const eventCount = rows.length - 1;
  for (const runOperation of [vacuumAll, restoreHome]) {
    const streamFragmentsBefore = countStreamFragments(path);
    const { files, totals } = await runOperation(home);
    const streamFragmentsAfter = countStreamFragments(path);
    const expected = {
      loadedEventsBefore: eventCount,
      loadedEventsAfter: eventCount,
      streamFragmentsBefore,
      streamFragmentsAfter,
      eventsBefore: eventCount + streamFragmentsBefore,
      eventsAfter: eventCount + streamFragmentsAfter,
    };
    expect(streamFragmentsAfter).not.toBe(streamFragmentsBefore);
    expect([...files, totals]).toMatchObject([expected, expected]);
  }
});

test('the CLI says that events shrink in v0, and stream fragments from v2 on', async () => {
  const [legacyHome, home] = [createTempHome(), createTempHome()];
  const scanHome = async (directory: string) =>
    (await runCliInProcess(['scan', '--all', '--home', directory])).stdout;
  const { events } = makeLog(legacyHome);
  expect(await scanHome(legacyHome)).toContain(` events instead of ${events.toLocaleString('en')}.\n`);
  writeV3Log(home);
  expect(await scanHome(home)).toMatch(
    /DSH would load the same events, with [\d,]+ stream fragments instead of/,
  );
  makeLog(home);
  expect(await scanHome(home)).toMatch(
    /DSH would load [\d,]+ events instead of [\d,]+, with [\d,]+ stream fragments/,
  );
});

test('a scan gives the title of a skipped log without measuring it, and counts it beside the total', async () => {
  const home = createTempHome();
  const [recent] = [1, 2, 3].map((seed) =>
    makeLog(home, 'small', { seed, title: 'Fix login', cwd: '/shop' }),
  );
  utimesSync(recent!.path, new Date(), new Date());
  const { files, totals } = await vacuumHome(
    home,
    { shouldApply: false },
    { settings: { maxFilesPerRun: 1 } },
  );
  const skipped = files.filter(({ status }) => status !== 'would-vacuum');
  expect(skipped.map(({ status }) => status).sort()).toEqual(['deferred', 'skipped-live']);
  expect(skipped).toMatchObject(Array(2).fill({ title: 'Fix login', cwd: '/shop', eventsBefore: null }));
  expect(totals).toMatchObject({
    changed: 1,
    skipped: 2,
    skippedBytes: skipped[0]!.bytesBefore + skipped[1]!.bytesBefore,
  });
});
