import type { CacheNamespace, LogRevision } from '../../../store/catalog/catalog.ts';

/** Whether an old generation or a backup is redundant. A dry run writes it; only `usage` reads it. */
export const VERDICTS: CacheNamespace = 'redundant';

/** A verdict is valid until either of the two files changes. */
export const getVerdictKey = (oldLog: LogRevision, currentLog: LogRevision): LogRevision => ({
  path: oldLog.path,
  revision: `${oldLog.revision} ${currentLog.revision}`,
});
