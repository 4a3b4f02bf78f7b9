import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listBackups } from '../../../../core/store/history/backups.ts';
import { runForget } from '../../../../core/operations/cleanup/run-forget.ts';
import { createTestContext } from '../../../support/context.ts';
import { snapshotTree, createTempDirectory, createTempHome } from '../../../support/homes.ts';
import {
  appendRows,
  compressFrame,
  readRows,
  readText,
  writeBackdatedFile,
  writeLog,
} from '../../../support/log-file.ts';
import { continueLog, writeRichLog } from '../../../support/rich-log.ts';
import { LogBuilder } from '../../../support/log-builder.ts';
import { listStatuses, restoreHome, vacuumHome } from '../../../support/operations.ts';

async function createVacuumedLog(options = {}) {
  const home = createTempHome();
  const log = writeRichLog(home, 5, { words: 100, fork: false, unfinished: false });
  const original = readText(log.path);
  const { run } = await vacuumHome(home, { all: true, ...options });
  return { home, ...log, original, run };
}

const appendWatermark = (path: string) => {
  const { seq, time } = readRows(path).at(-1)!;
  appendRows(path, [
    { type: 'session-log-deepseek/delivery-accepted', seq: seq + 1, time, data: { throughSeq: seq } },
  ]);
};

test('an explicit restore ignores the live window', async () => {
  const { home, path, original } = await createVacuumedLog();
  utimesSync(path, new Date(), new Date());
  expect(listStatuses(await restoreHome(home))).toEqual(['restored']);
  expect(readText(path)).toBe(original);
});

test('a dry run reports the result of the real run and changes nothing', async () => {
  const { home } = await createVacuumedLog();
  const before = snapshotTree(`${home}/sessions`);
  const preview = await restoreHome(home, { shouldApply: false });
  expect(snapshotTree(`${home}/sessions`)).toEqual(before);
  expect((await restoreHome(home)).files).toEqual([{ ...preview.files[0], status: 'restored' }]);
});

test('a log that something else has rewritten is refused', async () => {
  const { home, path } = await createVacuumedLog();
  const lines = readText(path)
    .replace('"turn":2', '"turn":3')
    .split(/(?<=\n)/);
  writeBackdatedFile(path, Buffer.concat(lines.map(compressFrame)));
  const before = readFileSync(path);
  expect((await restoreHome(home)).files).toMatchObject([
    { status: 'restore-refused', reason: 'log-differs' },
  ]);
  expect(readFileSync(path)).toEqual(before);
});

test('a log that was only recompressed still restores', async () => {
  const { home, path, original } = await createVacuumedLog();
  writeBackdatedFile(
    path,
    Buffer.concat(
      readText(path)
        .split(/(?<=\n)/)
        .map(compressFrame),
    ),
  );
  await restoreHome(home);
  expect(readText(path)).toBe(original);
});

test('one run can be undone without the runs before it', async () => {
  const { home, path, original } = await createVacuumedLog();
  continueLog(path, 1, { words: 100, unfinished: false });
  const textBeforeSecondRun = readText(path);
  const second = await vacuumHome(home, { all: true });
  expect(listStatuses(await restoreHome(home, { run: second.run }))).toEqual(['restored']);
  expect(readText(path)).toBe(textBeforeSecondRun);
  await restoreHome(home);
  expect(readText(path).startsWith(original)).toBe(true);
  await expect(restoreHome(home, { run: second.run })).rejects.toThrow('Nothing is left to undo');
});

describe('later turns that cannot be renumbered', () => {
  test('leave the log unchanged, and `to` exports the original', async () => {
    const { home, path, id, original } = await createVacuumedLog();
    appendWatermark(path);
    const before = snapshotTree(`${home}/sessions`);
    const { files } = await restoreHome(home);
    expect(files).toMatchObject([{ reason: 'later-turns', message: expect.stringContaining('--to') }]);

    writeBackdatedFile(path, 'damage after the vacuumed part', 'a');
    for (const name of ['out.jsonl', 'out.jsonl.zstd']) {
      const to = `${createTempDirectory()}/${name}`;
      await restoreHome(home, { sessions: [id], to });
      expect(readText(to)).toBe(original);
      await expect(restoreHome(home, { sessions: [id], to })).rejects.toThrow('already exists');
    }
    await expect(restoreHome(home, { sessions: [id], to: `${dirname(path)}/../x.jsonl` })).rejects.toThrow(
      'sessions/',
    );
    expect(Object.keys(snapshotTree(`${home}/sessions`))).toEqual(Object.keys(before));
  });

  test('do not block the restore of a lossless vacuum', async () => {
    const { home, path } = await createVacuumedLog({ lossless: true });
    appendWatermark(path);
    const before = readText(path);
    expect(listStatuses(await restoreHome(home))).toEqual(['restored']);
    expect(readText(path)).toBe(before);
  });
});

describe("the old plugin's .orig", () => {
  function createPluginVacuumedLog() {
    const builder = new LogBuilder().addTurn();
    const { home, path } = builder.write();
    copyFileSync(path, `${path}.orig`);
    const retainedRows = builder.rows.filter(({ type }) => type !== 'assistant/chunk');
    const rows = retainedRows.map((row, seq) => ({
      ...row,
      seq,
      ...(row.sourceEventSeqs && { sourceEventSeqs: [] }),
    }));
    writeLog(home, [readRows(path)[0]!, ...rows]);
    return { home, path, seq: rows.length };
  }

  test('is listed, is restored once, and is not deleted', async () => {
    const { home, path } = createPluginVacuumedLog();
    expect(await listBackups(home)).toMatchObject([
      { restorable: true, pluginOriginalBytes: readFileSync(`${path}.orig`).length },
    ]);
    expect(listStatuses(await restoreHome(home))).toEqual(['restored']);
    expect(readFileSync(path)).toEqual(readFileSync(`${path}.orig`));
    expect(listStatuses(await restoreHome(home))).toEqual(['nothing-to-restore']);
  });

  test('is refused where that would lose a turn', async () => {
    const { home, path, seq } = createPluginVacuumedLog();
    appendRows(path, [{ type: 'turn/start', seq, time: 9999, data: { turn: 2 } }]);
    const before = readFileSync(path);
    expect((await restoreHome(home, { sessions: ['one'] })).files).toMatchObject([
      { status: 'restore-refused', reason: 'later-turns' },
    ]);
    expect((await restoreHome(home)).totals).toMatchObject({ changed: 0, failed: 0 });
    expect(readFileSync(path)).toEqual(before);
  });
});

describe('undo data', () => {
  const forgetBackups = (home: string, what, shouldApply = true) =>
    runForget(createTestContext(home), { shouldApply, what });

  test('is listed with its size, and forgetting the originals preserves the undo', async () => {
    const { home, path, original, run } = await createVacuumedLog({ keepOriginal: true });
    const [summary] = await listBackups(home);
    expect(summary).toMatchObject({ restorable: true, operations: [{ operation: 'vacuum', run }] });
    expect((await forgetBackups(home, 'originals', false)).totals.savedBytes).toBe(summary!.originalBytes);
    await forgetBackups(home, 'originals');
    expect(await listBackups(home)).toMatchObject([{ originalBytes: 0, recordBytes: summary!.recordBytes }]);
    await restoreHome(home);
    expect(readText(path)).toBe(original);
  });

  test('outlives a deleted log until it is forgotten', async () => {
    const { home, path, id } = await createVacuumedLog();
    rmSync(path);
    await vacuumHome(home);
    expect(await listBackups(home)).toMatchObject([{ id, logExists: false, restorable: false }]);
    await forgetBackups(home, 'everything');
    expect(readdirSync(dirname(path))).toEqual([]);
  });

  test('can be forgotten without ending the exclusion of a restored session', async () => {
    const { home, path } = await createVacuumedLog({ keepOriginal: true });
    await restoreHome(home);
    await forgetBackups(home, 'everything');
    expect([await listBackups(home), existsSync(path)]).toEqual([[], true]);
    expect(listStatuses(await vacuumHome(home))).toEqual(['skipped-restored']);
  });
});
