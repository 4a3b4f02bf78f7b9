import { isDeletionResidue } from '../candidates/leftover-names.ts';
import { listSessionDirectories } from '../candidates/session-directories.ts';
import type { CleanupTask } from '../candidates/task.ts';

export const deletionResidue: CleanupTask = {
  name: 'deletion-residue',
  description: 'directories left by an interrupted deletion in DSH',

  async findCandidates(run) {
    const reason = 'the session was deleted in DSH, which did not finish removing it';
    const candidates = (await listSessionDirectories(run))
      .filter(({ path, names }) => isDeletionResidue(path) && names !== undefined)
      .map(({ id, path }) => ({ target: { id, path }, reason, evidence: [] }));
    return { candidates, exclusions: [] };
  },
};
