// The renderer loads this module through core/app/protocol, so it must not import Node built-ins.

/** Identifies one log file across DSH homes. */
export interface LogRef {
  readonly home: string;
  /** Relative to `home`, with `/` separators. */
  readonly path: string;
}

/** Returns a map key that is unique to the log, since no path contains NUL. */
export const getLogKey = ({ home, path }: LogRef): string => `${home}\0${path}`;
