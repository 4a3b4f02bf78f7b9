/** Finds other tools' copies beside a log, such as `session.jsonl.zstd.bak-1`, that the current log contains. */
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { iterateWithYield } from '../../../base/workers/iterate-with-yield.ts';
import { isInDatabase } from '../../../dsh/home/database-sessions.ts';
import { parseGenerationName } from '../../../dsh/format/versions.ts';
import { getRevision, type LogEntry } from '../../../dsh/home/logs.ts';
import { isDeletionResidue, parseBackupName } from '../candidates/leftover-names.ts';
import { findRedundantLogs } from '../candidates/redundancy.ts';
import { listSessionDirectories } from '../candidates/session-directories.ts';
import type { CleanupTask } from '../candidates/task.ts';

export const backups: CleanupTask = {
  name: 'backups',
  description: "other tools' .bak-* and .orig files, if the current log contains all of their conversation",

  async findCandidates(run, isSelected) {
    const { home } = run.context;
    const backupLogs: LogEntry[] = [];
    for await (const { id, path: directory, names = [] } of iterateWithYield(
      await listSessionDirectories(run),
    )) {
      if (isDeletionResidue(directory)) continue;
      for (const name of names) {
        const generation = parseBackupName(name);
        const path = `${directory}/${name}`;
        if (!generation || !isSelected({ id, path })) continue;
        const file = join(home, path);
        const stats = await lstat(file);
        if (!stats.isFile()) continue;
        const versions = names.map((other) => parseGenerationName(other)?.version ?? 0);
        backupLogs.push({
          id,
          path,
          file,
          ...generation,
          newestVersion: Math.max(generation.version, ...versions),
          size: stats.size,
          modifiedAt: stats.mtimeMs,
          changedAt: stats.ctimeMs,
          inDatabase: isInDatabase(home, id),
          revision: getRevision(stats),
          hasPluginOriginal: false,
        });
      }
    }
    return findRedundantLogs(run, backupLogs, () => ({ reason: 'the current log holds all of this backup' }));
  },
};
