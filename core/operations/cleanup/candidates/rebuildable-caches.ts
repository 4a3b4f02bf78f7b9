/** The caches that DSH rebuilds from the home's own files. The rest of `cache/` may need a download. */
import { isBehindLink } from '../../../dsh/home/links.ts';
import { type WalkedFile, walkFiles } from './walk-files.ts';

export const REQUEST_IMAGE_DIRECTORY = 'cache/attachments/request-images';
const SEARCH_INDEX_DIRECTORY = 'cache/session-search';
const SQLITE_SIDECAR_SUFFIX = /-(?:wal|shm|journal)$/;
const MAX_INDEX_IDLE_MS = 30 * 86_400_000;

export interface SearchIndex {
  /** The database, relative to the home. If only sidecar files remain, the first of those. */
  readonly path: string;
  /** The database and its sidecar files. */
  readonly files: readonly WalkedFile[];
  readonly bytes: number;
  readonly modifiedAt: number;
}

/**
 * Returns every index but the one in use, which DSH would only build again. An index's key cannot be derived
 * from the home, so the one in use is the last one written, unless that was more than 30 days before `now`.
 */
export function findOldSearchIndexes(home: string, now: number): SearchIndex[] {
  if (isBehindLink(home, SEARCH_INDEX_DIRECTORY)) return [];
  const filesByDatabase = Map.groupBy(
    walkFiles(home, SEARCH_INDEX_DIRECTORY).filter(({ stats }) => stats.isFile()),
    ({ path }) => path.replace(SQLITE_SIDECAR_SUFFIX, ''),
  );
  return [...filesByDatabase]
    .filter(([database]) => database.endsWith('.sqlite'))
    .map(([database, files]) => ({
      path: files.map(({ path }) => path).sort()[0] ?? database,
      files,
      bytes: files.reduce((sum, { stats }) => sum + stats.size, 0),
      modifiedAt: Math.max(...files.map(({ stats }) => stats.mtimeMs)),
    }))
    .sort((a, b) => b.modifiedAt - a.modifiedAt)
    .filter(({ modifiedAt }, rank) => rank > 0 || now - modifiedAt > MAX_INDEX_IDLE_MS);
}
