import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { type HomeBackups, readHomeBackups } from '../../../../core/app/service/home-backups.ts';
import { findLogs } from '../../../../core/dsh/home/logs.ts';
import { PLUGIN_ORIGINAL_SUFFIX } from '../../../../core/dsh/home/plugin-files.ts';
import { createTempHome } from '../../../support/homes.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { makeLog } from '../../../support/shaped-log.ts';

test('an incremental read equals a full one after each change, and reuses the other summaries', async () => {
  const home = createTempHome();
  const paths = [1, 2, 3, 4, 5].map((seed) => makeLog(home, 'small', { seed }).path);
  const readBackups = async (previous?: HomeBackups) => readHomeBackups(home, await findLogs(home), previous);
  await vacuumAll(home);
  let backups = await readBackups();
  const initialSummaries = new Set(backups.summaries.values());
  expect(await readBackups(backups)).toBe(backups);

  const changes = [
    () => rmSync(dirname(paths[0]!), { recursive: true }),
    () => renameSync(paths[1]!, `${paths[1]}.bak`),
    () => writeFileSync(paths[2] + PLUGIN_ORIGINAL_SUFFIX, 'original'),
    () => rmSync(join(dirname(paths[3]!), '.dsh-vacuum'), { recursive: true }),
    () => writeFileSync(makeLog(home, 'small', { seed: 6 }).path + PLUGIN_ORIGINAL_SUFFIX, 'original'),
  ];
  for (const applyChange of changes) {
    applyChange();
    const expected = await readBackups();
    const previousRevision = backups.revision;
    backups = await readBackups(backups);
    expect(backups.revision).toBeGreaterThan(previousRevision);
    expect([...backups.summaries]).toEqual([...expected.summaries]);
    expect(backups.savedBytesByPath).toEqual(expected.savedBytesByPath);
  }
  expect(initialSummaries.intersection(new Set(backups.summaries.values())).size).toBe(1);
});
