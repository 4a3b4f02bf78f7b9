/** A log above 1 MiB that is most of a run is repaired by two threads. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../../../core/base/bytes/limits.ts';
import { createTaskControl } from '../../../../core/base/workers/control.ts';
import { findLogs } from '../../../../core/dsh/home/logs.ts';
import { openLogFile } from '../../../../core/dsh/log/log-file.ts';
import { DEFAULT_TARGET } from '../../../../core/dsh/releases/index.ts';
import { analyzeLog } from '../../../../core/engine/diagnosis/analyze-log.ts';
import { repairLog } from '../../../../core/engine/diagnosis/repair-log.ts';
import { readRangeText } from '../../../../core/engine/diagnosis/salvage/readable-ranges.ts';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { createTestContext } from '../../../support/context.ts';
import { damageLog, type DamageKindName } from '../../../support/damage.ts';
import { createTempDirectory, createTempHome } from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';

async function createLargeLog(kinds: DamageKindName[]) {
  const home = createTempHome();
  makeLog(home, 'cold-open', { scale: 0.3 });
  damageLog(home, kinds);
  const [log] = (await findLogs(home)).logs;
  expect(log.size).toBeGreaterThan(MiB);
  return { home, log };
}

test.each([
  { kind: 'seq-gap', mayBlock: true },
  { kind: 'duplicate-frame', mayBlock: false },
  { kind: 'bit-flip', mayBlock: true },
] as const)('two threads write the same file as one: $kind', async ({ kind, mayBlock }) => {
  const { home, log } = await createLargeLog([kind]);
  const target = join(createTempDirectory(), 'expected.dshv-0.tmp');
  {
    using file = openLogFile(log);
    const { readHints, needsRebuild = false } = analyzeLog(file, log);
    const options = { release: DEFAULT_TARGET, compat: false, rebuild: needsRebuild };
    repairLog({ log, ...options, readHints, parityPath: undefined, target, control: createTaskControl() });
  }
  const { files } = await runRepair(createTestContext(home, { mayBlock }), { shouldApply: true });
  expect(files).toMatchObject([{ status: 'repaired' }]);
  expect(readFileSync(log.file).equals(readFileSync(target))).toBe(true);
});

test('a zeroed sector does not restart the analysis', async () => {
  const { log } = await createLargeLog([]);
  const bytes = readFileSync(log.file);
  writeBackdatedFile(log.file, bytes.fill(0, log.size >> 1, (log.size >> 1) + 4096));
  using file = openLogFile(log);
  const rangeStarts: number[] = [];
  const { findings } = analyzeLog(file, log, undefined, (source, range) => {
    rangeStarts.push(range.from);
    return readRangeText(source, range);
  });
  expect(findings).toContainEqual(expect.objectContaining({ kind: 'bad-frame' }));
  expect(rangeStarts.filter((start) => start === 0)).toHaveLength(1);
});
