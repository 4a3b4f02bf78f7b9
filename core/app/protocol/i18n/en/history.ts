import type { OperationName, Trigger } from '../../api.ts';

export const history = {
  subtitle: 'What ran, when, and what it did.',
  showReadOnlyRuns: 'Show scans and checks',
  empty: 'Nothing has been changed yet',
  emptyBody: 'Each vacuum, restore and repair will be listed here.',
  operation: {
    scan: 'Scan',
    vacuum: 'Vacuum',
    restore: 'Restore',
    doctor: 'Health check',
    repair: 'Repair',
    quarantine: 'Quarantine',
    forget: 'Deletion of kept files',
    prune: 'Deletion of older copies',
    clean: 'Cleanup',
    delete: 'Deletion of sessions',
    move: 'Move',
    empty: 'Permanent deletion',
  } satisfies Record<OperationName, string>,
  trigger: {
    cli: 'From the command line',
    user: 'Started by you',
    schedule: 'Scheduled',
  } satisfies Record<Trigger, string>,
  dryRun: 'Dry run',
  unfinished: 'Not finished',
  nothingToUndo: 'Nothing left to undo',
  checked_one: 'Checked {{count, number}} file.',
  checked_other: 'Checked {{count, number}} files.',
  couldFree: '{{size}} could be freed.',
  restoreRun: 'Restore this run',
};
