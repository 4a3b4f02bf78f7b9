import type { Wait } from '../../api.ts';

export const tray = {
  nextRun: 'Next run: {{when}}',
  off: 'Schedule is off',
  paused: 'Paused',
  starting: 'Starting…',
  dshProcess: 'Running: {{label}} (process {{pid}})',
  quitFromTray: 'Quit it from its tray icon; closing its window only hides it',
  approval: '{{size}} can be freed',
  approvalUsesMore: 'A vacuum would use {{size}} more',
  vacuum_one: 'Vacuum {{count, number}} session',
  vacuum_other: 'Vacuum {{count, number}} sessions',
  failure: 'The last run had a problem',
  notice: 'Something needs your attention',
  damaged_one: '{{count, number}} problem found in your sessions',
  damaged_other: '{{count, number}} problems found in your sessions',
  saved: 'Space saved: {{size}}',
  usesMore: 'Kept originals use {{size}} more',
  scan: 'Scan now',
  undoLast: 'Undo last vacuum',
  quit: 'Quit',
};

export const wait = {
  paused: 'Waiting until you end the pause',
  'settings-invalid': 'Waiting until the settings file is corrected',
  'home-unavailable': 'Waiting until the DSH home is available',
  'dsh-running': 'Waiting for DSH to close',
  'dsh-unknown': 'Waiting: cannot tell whether DSH is running',
  'user-active': 'Waiting until you are away',
  busy: 'Waiting for another operation to end',
  'start-delay': 'Waiting until {{when}}, shortly after launch',
  'min-interval': 'Waiting until {{when}}: the last run was too recent',
  'recently-written': 'Waiting until {{when}}: a session was used recently',
  retry: 'In use by another program; trying again at {{when}}',
} satisfies Record<Wait['reason'], string>;

export const work = {
  offer: {
    vacuum_one: 'Free {{size}} from {{count, number}} session?',
    vacuum_other: 'Free {{size}} from {{count, number}} sessions?',
    withCleanup: 'Free {{size}}?',
    usesMore_one: 'Vacuum {{count, number}} session? It uses {{size}} more.',
    usesMore_other: 'Vacuum {{count, number}} sessions? It uses {{size}} more.',
  },
  approveVacuum: 'Vacuum',
  approveAll: 'Free up space',
  review: 'Review',
  originalsKept: 'The originals are kept, so the vacuum uses {{size}} more until you delete them.',
  viaTrash_one: '{{size}} of it goes to the trash, which is emptied after {{count, number}} day.',
  viaTrash_other: '{{size}} of it goes to the trash, which is emptied after {{count, number}} days.',
  orphanSessions_one: 'That includes {{count, number}} subagent or side session whose parent is gone.',
  orphanSessions_other: 'That includes {{count, number}} subagent or side sessions whose parent is gone.',
  fewerEvents: 'DSH will have {{percent}} fewer events to load.',
  fewerFragments: 'Newer logs will have {{percent}} fewer stream fragments.',
  sameEvents: 'DSH will load the same events, with {{percent}} fewer stream fragments.',
  omitted_one: 'Not included: {{count, number}} session in use or over the limit.',
  omitted_other: 'Not included: {{count, number}} sessions in use or over the limit.',
  guarantee: 'Conversations stay the same, and you can undo it.',
  cleanupGuarantee: 'You can undo all of it except caches, which DSH rebuilds.',
  dshProcess: '{{label}} is running (process {{pid}}).',
  quitFromTray: 'Quit it from its tray icon: closing its window only hides it.',
  sentence: '{{text}}.',
  waitWithCount_one: '{{wait}} ({{count, number}} item).',
  waitWithCount_other: '{{wait}} ({{count, number}} items).',
  skipped_one: '{{count, number}} skipped: {{reason}}.',
  skipped_other: '{{count, number}} skipped: {{reason}}.',
};

export const notification = {
  queued: 'Approved',
  overdue: {
    title: 'The weekly run has waited for a week',
    body: 'Scan now does not wait, and works while DSH runs.',
  },
  resumes: {
    'dsh-running': 'DSH has started. The run resumes by itself when DSH closes.',
    busy: 'Another operation is in progress. The run resumes by itself.',
    queued: 'The rest starts by itself.',
  },
  nothingToSave: {
    title: 'Nothing worth vacuuming',
    body: 'No session meets the vacuum thresholds.',
  },
  vacuumed: {
    title: 'Freed {{size}}',
    trashedTitle: 'Moved {{size}} to the trash',
    usesMore: 'Done. The kept originals use {{size}} more',
    removed_one: '{{count, number}} cache or leftover was deleted.',
    removed_other: '{{count, number}} caches or leftovers were deleted.',
    trashed_one: '{{count, number}} item is in the trash; {{size}} is freed when it is emptied.',
    trashed_other: '{{count, number}} items are in the trash; {{size}} is freed when it is emptied.',
    body_one: '{{count, number}} session was vacuumed.',
    body_other: '{{count, number}} sessions were vacuumed.',
  },
  restored: {
    title: 'Vacuum undone',
    partly: 'Vacuum partly undone',
    body_one: '{{count, number}} session was restored.',
    body_other: '{{count, number}} sessions were restored.',
  },
  unchanged: {
    title: 'Nothing was changed',
    body: 'Open the window to see why.',
    laterVacuums_one: '{{count, number}} later vacuum would be undone too. Open the window to confirm.',
    laterVacuums_other: '{{count, number}} later vacuums would be undone too. Open the window to confirm.',
  },
  stopped: {
    title: 'DSH Vacuum could not finish',
    'dsh-running': 'DSH may be running. Close it and try again.',
    busy: 'Another operation is in progress. Try again when it ends.',
    error: 'Open the window to see the error.',
    failed_one: '{{count, number}} session could not be processed and is unchanged.',
    failed_other: '{{count, number}} sessions could not be processed and are unchanged.',
  },
  damage: {
    body: 'Nothing was changed. Open the window to see what can be repaired.',
    allRebuildable: 'The damage can be rebuilt exactly, with nothing lost. Open the window to repair it.',
    someRebuildable:
      '{{count, number}} of them can be rebuilt exactly. Open the window to see what can be repaired.',
  },
};

export const about = {
  title: 'About',
  license: 'MIT licence. It never uses the network, so it does not check for updates.',
  openReleases: 'Open releases page',
  diagnostics: 'Diagnostics',
  diagnosticsContent:
    'Versions, settings and recent events for a bug report. No conversations, titles or paths.',
  logPath: 'Application log: {{path}}',
  copyDiagnostics: 'Copy diagnostics',
  copied: 'Copied',
};

export const crash = {
  launch: 'DSH Vacuum could not start',
  app: 'DSH Vacuum has to quit because of an internal error',
  logsIntact: 'Your session logs are intact.',
  window: 'The window stopped working',
  windowDetail: 'Your session logs are intact, and any running operation continues.',
  reopen: 'Reopen',
};

export const menu = {
  edit: 'Edit',
  view: 'View',
  window: 'Window',
  hide: 'Hide',
  undo: 'Undo',
  redo: 'Redo',
  cut: 'Cut',
  copy: 'Copy',
  paste: 'Paste',
  selectAll: 'Select All',
  resetZoom: 'Actual Size',
  zoomIn: 'Zoom In',
  zoomOut: 'Zoom Out',
  minimize: 'Minimize',
  close: 'Close',
  quit: 'Quit',
};
