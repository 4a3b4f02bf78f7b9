import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diagnoseHome, listFindingKinds, repairHome } from '../core/operations/doctor/support.ts';
import { migrateToV3, loadDshSnapshot } from '../oracles/loaders.ts';
import { vacuumAll } from '../support/operations.ts';
import { backdateLogs, findLogs } from '../support/homes.ts';
import { splitFrames, writeBackdatedFile } from '../support/log-file.ts';
import { Random } from '../support/random.ts';
import { continueSessions, withDsh } from './harness/dsh.ts';
import { copyRealHome } from './harness/real-home.ts';

/** The newest release whose loader is installed. */
const target = '0.1.5';

test('logs that DSH wrote have no findings after a compat repair, a vacuum and a migration', async () => {
  const { home } = await copyRealHome();
  backdateLogs(home);
  expect(listFindingKinds(await diagnoseHome(home))).toEqual([]);
  expect(listFindingKinds(await diagnoseHome(home, { target }))).toEqual(['descriptor-v2', 'descriptor-v2']);
  await repairHome(home, { compat: true, target });
  await vacuumAll(home);
  await migrateToV3(home, { keepOld: true });
  expect(listFindingKinds(await diagnoseHome(home))).toEqual([]);
});

test('DSH opens and continues its sessions after lost frames are repaired', async () => {
  const { home } = await copyRealHome();
  const random = new Random(11);
  for (const path of findLogs(home)) {
    const frames = splitFrames(readFileSync(path));
    writeBackdatedFile(
      path,
      Buffer.concat(frames.filter((_, index) => index < 2 || !random.nextBoolean(0.15))),
    );
  }
  const results = await repairHome(home, { compat: true, target });
  expect(results.filter(({ status }) => status !== 'repaired' && status !== 'healthy')).toEqual([]);
  expect(results.filter(({ status }) => status === 'repaired').length).toBeGreaterThan(12);
  await loadDshSnapshot(home);

  const requestsBySession = await withDsh(home, (dsh) => continueSessions(dsh));
  expect(Object.values(requestsBySession).filter((requests) => requests.length > 0)).toHaveLength(16);
  expect(listFindingKinds(await diagnoseHome(home))).toEqual([]);
});
