import { isBehindLink } from '../../../dsh/home/links.ts';
import { RECORD_DIRECTORY_PATH, SHARED_CACHE_PATH } from '../../../dsh/projection-cache/cache-paths.ts';
import { listCacheRecords } from '../../../dsh/projection-cache/cache-records.ts';
import { findExistingSessions } from '../candidates/session-directories.ts';
import type { CleanupTask } from '../candidates/task.ts';

export const cacheRecords: CleanupTask = {
  name: 'cache-records',
  description: "records of deleted sessions in DSH's projection cache",

  async findCandidates(run) {
    const { home } = run.context;
    const records = await listCacheRecords(home);
    const isDirectoryLinked = isBehindLink(home, RECORD_DIRECTORY_PATH);
    const isSharedFileLinked = isBehindLink(home, SHARED_CACHE_PATH);
    const { ids, failure } = await findExistingSessions(run);
    const targets = records
      // Another home may share a linked cache, and have these sessions.
      .filter(
        ({ id, path }) =>
          !ids.has(id) &&
          !(path.startsWith(`${RECORD_DIRECTORY_PATH}/`) ? isDirectoryLinked : isSharedFileLinked),
      )
      .map(({ id, path, bytes }) => ({ id, path, size: bytes }));
    if (failure) return { candidates: [], exclusions: targets.map((target) => ({ target, failure })) };
    const reason = 'its session no longer exists';
    return {
      candidates: targets.map((target) => ({ target, kind: 'cache-record', reason, evidence: [] })),
      exclusions: [],
    };
  },
};
