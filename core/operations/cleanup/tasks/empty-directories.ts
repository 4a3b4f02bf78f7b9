import { readDatabaseMembership } from '../../../dsh/home/database-sessions.ts';
import { isEmptySessionDirectory, listSessionDirectories } from '../candidates/session-directories.ts';
import type { CleanupTask } from '../candidates/task.ts';

export const emptyDirectories: CleanupTask = {
  name: 'empty-directories',
  description: 'session directories that hold nothing but a lock file',

  async findCandidates(run) {
    const isInDatabase = readDatabaseMembership(run.context.home);
    const candidates = (await listSessionDirectories(run))
      .filter((directory) => isEmptySessionDirectory(directory) && !isInDatabase(directory.id))
      .map(({ id, path }) => ({ target: { id, path }, reason: 'the directory is empty', evidence: [] }));
    return { candidates, exclusions: [] };
  },
};
