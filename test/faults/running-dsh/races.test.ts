import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { THOROUGH } from '../../core/operations/doctor/support.ts';
import { observeSessions } from '../../oracles/loaders.ts';
import { createTempHome, listTemporaryFiles } from '../../support/homes.ts';
import { restoreHome, vacuumAll } from '../../support/operations.ts';
import { listWithDsh, startDsh, writeSmallLog } from './support.ts';

/** Of vacuums, and of restores, that replace a log which DSH is using. */
const SWAP_COUNT = THOROUGH > 1 ? 500 : 40;

test(`${SWAP_COUNT} vacuums and restores beside a DSH that reads, resumes and appends lose no event`, async () => {
  const home = createTempHome();
  const activeIds = [1, 2].map((seed) => writeSmallLog(home, seed, 3).id);
  const [locked, legacy] = [writeSmallLog(home, 3, 3), writeSmallLog(home, 4, 0)];
  const readUntouchedLogs = () => [locked, legacy].map(({ path }) => readFileSync(path));
  const dsh = startDsh(home);
  await dsh.rpc.holdSession(locked.id);
  const expectedBytes = readUntouchedLogs();

  let isLooping = true;
  const loop = dsh.rpc.runLoop(activeIds).finally(() => (isLooping = false));
  loop.catch(() => undefined);
  const resultCounts: Record<string, number> = { vacuumed: 0, restored: 0 };
  const needsMoreRounds = async () =>
    Math.min(resultCounts.vacuumed!, resultCounts.restored!, (await dsh.rpc.getCounts()).appends * 4) <
    SWAP_COUNT;
  for (let round = 0; isLooping && (await needsMoreRounds()); round++) {
    // In odd rounds only the held lock reveals DSH.
    const context = { settings: { liveWindowMs: 0 }, ...(round % 2 === 0 && { listProcesses: listWithDsh }) };
    for (const runOperation of [vacuumAll, restoreHome]) {
      const { files, totals } = await runOperation(home, {}, context);
      expect(totals.failed, JSON.stringify(files)).toBe(0);
      for (const { status, reason = status } of files) resultCounts[reason] = (resultCounts[reason] ?? 0) + 1;
    }
  }
  await dsh.rpc.stopLoop();
  const dshCounts = await loop;
  if (THOROUGH > 1) console.info(resultCounts, dshCounts);

  expect(readUntouchedLogs()).toEqual(expectedBytes);
  expect(listTemporaryFiles(home)).toEqual([]);
  await dsh.kill();
  const observations = await observeSessions('0.1.5', home, { resume: true });
  expect(observations.map(({ error }) => error)).toEqual(Array(4).fill(undefined));
}, 900_000);
