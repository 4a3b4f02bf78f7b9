import assert from 'node:assert/strict';
import { globSync, rmSync } from 'node:fs';
import { runRestore } from '../../core/operations/restore/run-restore.ts';
import { listTrashEntries } from '../../core/transaction/trash/list.ts';
import {
  computeDshDigests,
  writeAgedFile,
  writeAttachment,
  writeCacheRecord,
} from '../core/operations/cleanup/support.ts';
import { migrateToV3 } from '../oracles/loaders.ts';
import { createTestContext } from '../support/context.ts';
import { backdateLogs, copyHome, findLogs } from '../support/homes.ts';
import { assertStatuses, vacuumAll } from '../support/operations.ts';
import { makeLog } from '../support/shaped-log.ts';
import type { Scenario } from './scenarios.ts';

/** Old generations with undo data, an attachment of two files, a stale cache record and an old search index. */
export async function prepareClean(home: string, sessionCount: number): Promise<Scenario> {
  for (let seed = 1; seed <= sessionCount; seed++) makeLog(home, 'small', { seed, scale: 0.5 });
  assertStatuses(await vacuumAll(home), 'vacuumed');
  await migrateToV3(home, { keepOld: true });
  backdateLogs(home);
  writeAttachment(home, 'document', { names: ['a.pdf'] });
  writeCacheRecord(home, 'deleted');
  const expectedDigests = computeDshDigests(home);
  writeAgedFile(home, 'cache/session-search/old.sqlite', 'index');
  return {
    request: { operation: 'clean' },
    requiresRetry: true,
    async checkCompleted(cleaned) {
      assert.equal(findLogs(cleaned).length, sessionCount);
      assert.deepEqual(globSync('{attachments/v1/*/*/*,cache/*/*,storages/*/*/*}', { cwd: cleaned }), []);
      const copy = copyHome(cleaned);
      for (const run of new Set((await listTrashEntries(copy)).map((entry) => entry.run)))
        assertStatuses(await runRestore(createTestContext(copy), { shouldApply: true, run }), 'restored');
      assert.deepEqual(computeDshDigests(copy), expectedDigests);
      rmSync(copy, { recursive: true });
    },
  };
}
