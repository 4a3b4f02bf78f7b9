/** The `nth` call of its kind on one file. */
export interface FsCall {
  call: 'create' | 'write' | 'sync' | 'adjust' | 'rename' | 'remove';
  file: string;
  nth: number;
}

interface FaultBehaviour {
  writesHalf?: boolean;
  /** A network file system may report an error for a rename that succeeded. */
  renamesAnyway?: boolean;
  /** Which later steps fail too. Default: none. */
  failsAgain?: (later: FsCall, first: FsCall) => boolean;
}

const isSameFile = (later: FsCall, first: FsCall) => later.file === first.file;

export type FaultEffect = 'crash' | 'ENOSPC' | 'EIO' | 'EACCES' | 'EPERM' | 'EBUSY';

export const FAULT_EFFECTS: Record<FaultEffect, FaultBehaviour> = {
  crash: { writesHalf: true },
  ENOSPC: { writesHalf: true, failsAgain: ({ call }) => call === 'create' || call === 'write' },
  EIO: { writesHalf: true, renamesAnyway: true },
  EACCES: { failsAgain: () => true },
  // On Windows an antivirus scanner locks a file: briefly (EPERM), or for the rest of the run (EBUSY).
  EPERM: {},
  EBUSY: { failsAgain: isSameFile },
};

export interface Fault {
  target: FsCall;
  effect: FaultEffect;
}

export const describeFsCall = ({ call, file, nth }: FsCall) => `${call} ${nth + 1} of ${file}`;
