import { iterateWithYield } from '../../../base/workers/iterate-with-yield.ts';
import { isBehindLink } from '../../../dsh/home/links.ts';
import { REQUEST_IMAGE_DIRECTORY } from '../candidates/rebuildable-caches.ts';
import type { CleanupTask } from '../candidates/task.ts';
import { walkFiles } from '../candidates/walk-files.ts';

export const requestImages: CleanupTask = {
  name: 'request-images',
  description: 'scaled copies of attached images, which DSH rebuilds (deleted at once)',
  isRebuildable: true,

  async findCandidates({ context: { home } }) {
    let size = 0;
    if (!isBehindLink(home, REQUEST_IMAGE_DIRECTORY))
      for await (const { stats } of iterateWithYield(walkFiles(home, REQUEST_IMAGE_DIRECTORY)))
        size += stats.size;
    const target = { id: 'request-images', path: REQUEST_IMAGE_DIRECTORY, size };
    const reason = 'DSH rebuilds these images on demand';
    return { candidates: size > 0 ? [{ target, reason, evidence: [] }] : [], exclusions: [] };
  },
};
