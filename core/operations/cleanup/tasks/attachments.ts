import { join } from 'node:path';
import { createFailure } from '../../../base/errors/failure.ts';
import { isBehindLink } from '../../../dsh/home/links.ts';
import { getRevision } from '../../../dsh/home/logs.ts';
import { ATTACHMENT_DIRECTORY, listOldAttachments } from '../attachments/attachment-files.ts';
import { findReferences } from '../attachments/find-references.ts';
import type { CleanupCandidate, CleanupPlan, CleanupTask } from '../candidates/task.ts';
import type { WalkedFile } from '../candidates/walk-files.ts';

export const attachments: CleanupTask = {
  name: 'attachments',
  description: 'attachments that nothing refers to and that are over 30 days old',

  async findCandidates(run, isSelected) {
    const { home, now } = run.context;
    const candidatesByDigest = new Map(
      (await listOldAttachments(home, now()))
        .entries()
        .map(([digest, files]) => [digest, createCandidate(home, digest, files)] as const)
        .filter(([, { target }]) => isSelected(target)),
    );
    if (candidatesByDigest.size === 0) return { candidates: [], exclusions: [] };

    const { referencedDigests, problem } = isBehindLink(home, ATTACHMENT_DIRECTORY)
      ? { referencedDigests: [], problem: `${ATTACHMENT_DIRECTORY} is linked, so another home may use it` }
      : await findReferences(run, new Set(candidatesByDigest.keys()));
    for (const digest of referencedDigests) candidatesByDigest.delete(digest);
    const candidates = [...candidatesByDigest.values()];
    return problem === undefined ? { candidates, exclusions: [] } : excludeCandidates(candidates, problem);
  },
};

function excludeCandidates(candidates: readonly CleanupCandidate[], problem: string): CleanupPlan {
  const failure = createFailure('references-unknown', `it may still be referred to: ${problem}`);
  return { candidates: [], exclusions: candidates.map(({ target }) => ({ target, failure })) };
}

/** One candidate for all files of an attachment: its named hard links go with their directory. */
function createCandidate(home: string, digest: string, files: readonly WalkedFile[]): CleanupCandidate {
  const paths = files.map(({ path }) => path.slice(0, path.indexOf(digest) + digest.length));
  const [path = '', ...dependentPaths] = [...new Set(paths)].sort();
  const { size, mtimeMs } = (files[0] as WalkedFile).stats;
  return {
    target: { id: `sha256:${digest}`, path, size, modifiedAt: mtimeMs },
    reason: 'nothing in the home refers to it, and it is over 30 days old',
    evidence: files.map((file) => ({ file: join(home, file.path), revision: getRevision(file.stats) })),
    dependentPaths,
  };
}
