import { join } from 'node:path';

/** In a session's directory: its undo records, originals and parity. DSH ignores it and deletes it with the session. */
export const SESSION_DATA_DIRECTORY = '.dsh-vacuum';

/** In a project's directory: the work directory of a `move`, which holds the session until the move completes. */
export const MOVE_DIRECTORY_PATTERN = /^\.dshv-move-[0-9a-f]{12}$/;
/** In a work directory: the replacement files. No encoded session id has this name. */
export const MOVE_STAGED_NAME = '~staged';

/** Paths inside a DSH home. `data` contains the files that belong to no single session. */
export interface HomePaths {
  readonly sessions: string;
  readonly data: string;
  /** Where release 0.1.0 stored undo records and originals. They are migrated to `SESSION_DATA_DIRECTORY`. */
  readonly history: string;
  readonly quarantine: string;
  readonly trash: string;
  readonly catalog: string;
  readonly lock: string;
}

export function getHomePaths(home: string): HomePaths {
  const data = join(home, 'dsh-vacuum');
  return {
    sessions: join(home, 'sessions'),
    data,
    history: join(data, 'history'),
    quarantine: join(data, 'quarantine'),
    trash: join(data, 'trash'),
    catalog: join(data, 'catalog.sqlite'),
    lock: join(data, 'lock'),
  };
}
