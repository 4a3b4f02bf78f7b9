import { join } from 'node:path';
import { getRevision } from '../../../dsh/home/logs.ts';
import { findOldSearchIndexes } from '../candidates/rebuildable-caches.ts';
import type { CleanupTask } from '../candidates/task.ts';

export const searchIndexes: CleanupTask = {
  name: 'search-indexes',
  description: 'search indexes that DSH no longer uses (deleted at once)',
  isRebuildable: true,

  async findCandidates({ context: { home, now } }) {
    const candidates = findOldSearchIndexes(home, now()).map(({ path, bytes, modifiedAt, files }) => ({
      target: { id: 'search-index', path, size: bytes, modifiedAt },
      reason: 'DSH has stopped writing this index, and rebuilds it if it needs it',
      evidence: files.map(({ path, stats }) => ({ file: join(home, path), revision: getRevision(stats) })),
      // The database is deleted first, since it may be inconsistent without its journal.
      dependentPaths: files.map((file) => file.path).sort(),
    }));
    return { candidates, exclusions: [] };
  },
};
