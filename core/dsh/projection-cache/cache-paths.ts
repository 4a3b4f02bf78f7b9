/** The two layouts of DSH's projection cache. Paths are relative to the home, with `/`. */
export const CACHE_UNIT = 'session_projcache';
export const SHARED_CACHE_PATH = `storages/${CACHE_UNIT}.json`;
export const RECORD_DIRECTORY_PATH = `storages/${CACHE_UNIT}/sessions`;

/** DSH writes a per-session file only for ids of this form. */
const FILE_SAFE_ID = /^[\w-]+$/;

export const getRecordFilePath = (id: string): string | undefined =>
  FILE_SAFE_ID.test(id) ? `${RECORD_DIRECTORY_PATH}/${id}.json` : undefined;

/** Identifies a record inside the shared file in results and selections. It is not a file system path. */
export const getSharedRecordPath = (id: string): string => `${SHARED_CACHE_PATH}#${id}`;

export const KNOWN_CACHE_VERSIONS: ReadonlySet<number> = new Set([3, 4, 5, 6, 7]);
