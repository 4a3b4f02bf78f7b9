/** Every operation: its name in the CLI and the run log, and its job kind in `state.json` and the window. */
export const JOB_KIND_BY_OPERATION = {
  scan: 'scan',
  vacuum: 'vacuum',
  restore: 'restore',
  doctor: 'doctor',
  repair: 'repair',
  quarantine: 'quarantine',
  prune: 'remove-superseded',
  clean: 'clean',
  forget: 'forget',
  delete: 'delete',
  move: 'move',
  empty: 'empty',
} as const;

export type OperationName = keyof typeof JOB_KIND_BY_OPERATION;
export type JobKind = (typeof JOB_KIND_BY_OPERATION)[OperationName];

export const JOB_KINDS: readonly JobKind[] = Object.values(JOB_KIND_BY_OPERATION);
