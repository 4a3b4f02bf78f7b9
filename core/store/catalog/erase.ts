import { readUnerasedBytes, rewriteCatalog } from './database.ts';
import type * as tasks from './erase.worker.ts';

const MAX_BYTES_WITHOUT_WORKER = 512 * 1024;

/**
 * Rewrites the file if rows were deleted since its last rewrite. `secure_delete` alone is not enough: it misses
 * the copies of a row that rebalancing the b-tree leaves in the unused part of other pages.
 */
export async function eraseDeletedRows(home: string): Promise<void> {
  const bytes = await readUnerasedBytes(home);
  if (bytes === undefined) return;
  if (bytes <= MAX_BYTES_WITHOUT_WORKER) return rewriteCatalog(home);
  const { createTaskRunner } = await import('../../base/workers/pool.ts');
  // After a failure the file is still marked, so the next eviction tries again.
  await createTaskRunner<typeof tasks>('erase', import.meta.url)('rewriteCatalogTask', home).catch(
    () => undefined,
  );
}
