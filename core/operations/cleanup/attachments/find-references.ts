import { existsSync } from 'node:fs';
import { createTaskRunner, POOL_THREADS } from '../../../base/workers/pool.ts';
import { getHomePaths } from '../../../dsh/home/home-paths.ts';
import type { Run } from '../../../transaction/guard/run.ts';
import { listTrashEntries } from '../../../transaction/trash/list.ts';
import { ATTACHMENT_DIRECTORY } from './attachment-files.ts';
import type { ReferenceSearchResult } from './references.worker.ts';

const runTask = createTaskRunner<typeof import('./references.worker.ts')>('references', import.meta.url);

/** Searches every file that may refer to an attachment for `digests`, in the worker pool. */
export async function findReferences(run: Run, digests: ReadonlySet<string>): Promise<ReferenceSearchResult> {
  const { home } = run.context;
  const problem = existsSync(getHomePaths(home).sessions)
    ? run.listing.inaccessibleEntries[0]?.message
    : 'the home has no sessions directory';
  if (problem !== undefined) return { referencedDigests: new Set(), problem };

  const trashedAttachments = new Set(
    (await listTrashEntries(home))
      .flatMap(({ files }) => files)
      .filter(({ path }) => path.startsWith(`${ATTACHMENT_DIRECTORY}/`))
      .map(({ location }) => location),
  );
  const control = run.createTaskControl({ path: 'attachments' });
  const results = await Promise.all(
    Array.from({ length: POOL_THREADS }, (_, shardIndex) =>
      runTask('findReferencesTask', {
        home,
        digests,
        trashedAttachments,
        shardIndex,
        shardCount: POOL_THREADS,
        control,
      }),
    ),
  );
  return {
    referencedDigests: new Set(results.flatMap(({ referencedDigests }) => [...referencedDigests])),
    problem: results.find((result) => result.problem !== undefined)?.problem,
  };
}
