import type { JobKind, Notice } from '../../api.ts';

export const common = {
  cancel: 'Cancel',
  close: 'Close',
  dismiss: 'Dismiss',
  details: 'Details',
  undo: 'Undo',
  retry: 'Try again',
  loading: 'Loading…',
  cannotShow: 'This could not be shown',
  showMore: 'Show more ({{count, number}} left)',
  sessions_one: '{{count, number}} session',
  sessions_other: '{{count, number}} sessions',
  files_one: '{{count, number}} file',
  files_other: '{{count, number}} files',
  loadMore: 'Show more',
  sizeMore: '{{size}} more',
};

export const pages = {
  sessions: 'Sessions',
  search: 'Search',
  space: 'Space',
  trash: 'Trash',
  health: 'Health',
  history: 'History',
  backups: 'Kept files',
  settings: 'Settings',
};

export const sidebar = {
  pages: 'Pages',
  problems_one: '{{count, number}} problem',
  problems_other: '{{count, number}} problems',
  saved: 'Space saved',
  nextRun: 'Next run',
  off: 'Schedule is off',
  paused: 'Paused',
  originalsUse: 'Kept originals use',
  postponed: 'Postponed',
  reviewOffer: 'Review the offer',
};

export const job = {
  label: 'Progress',
  working: {
    scan: 'Scanning…',
    vacuum: 'Vacuuming…',
    restore: 'Restoring…',
    doctor: 'Checking health…',
    repair: 'Processing repairs…',
    quarantine: 'Moving to quarantine…',
    'remove-superseded': 'Processing older copies…',
    delete: 'Processing sessions to delete…',
    move: 'Processing sessions to move…',
    empty: 'Processing items to delete permanently…',
    clean: 'Processing the cleanup…',
    forget: 'Processing kept files…',
  } satisfies Record<JobKind, string>,
  stopping: 'Stopping safely…',
  progress: '{{done, number}} of {{total, number}} files · {{bytesDone}} of {{bytesTotal}}',
};

export const banners = {
  label: 'Notices',
  dshUnknown: 'Cannot tell whether DSH is running.',
  dshBody:
    'You can scan, read, vacuum and restore. Sessions open in DSH, logs in formats 0 and 1, repairs and cleanups need it closed.',
  dshUnknownBody: 'You can scan and read, but to be safe no log is changed.',
  failure: 'The last operation had a problem.',
  notNow: 'Not now',
  queued_one: 'Vacuum of {{count, number}} session approved.',
  queued_other: 'Vacuum of {{count, number}} sessions approved.',
  withdraw: 'Withdraw approval',
  pluginTitle: 'Import your dsh-session-vacuum settings?',
  pluginUnusable: 'Nothing in your dsh-session-vacuum settings can be imported.',
  pluginImport: 'Import',
  pluginDecline: 'No, thanks',
  renamedTo: 'The file is now at {{path}}',
  noticeAccept: 'OK',
  useDefaults: 'Use the defaults',
  notice: {
    'settings-set-aside':
      'Your settings file could not be read and was renamed. Nothing is vacuumed until you fix it or accept the defaults.',
    'settings-invalid': 'Your settings file has a problem.',
    'state-set-aside': 'The record of scheduled runs could not be read and was renamed.',
    'login-item-failed': '“Open at login” could not be changed.',
    error: 'Something went wrong.',
  } satisfies Record<Notice['kind'], string>,
  needsDshStopped: 'Quit DSH first.',
  queuedCleanup: 'Cleanup approved.',
  queuedBoth: 'Vacuum and cleanup approved.',
  resume: 'End the pause',
  overdue: 'The weekly run has waited for a week.',
  showAll_one: 'Show the full notice',
  showAll_other: 'Show all {{count, number}} notices',
  settingsAdvice: 'Correct it and rename it back, or delete it to use the defaults.',
  pluginAdvice: 'If you correct the plugin’s config.json, its settings are offered again.',
};

export const stopped = {
  title: 'DSH Vacuum is not responding',
  body: 'It has stopped, or this address is from an earlier launch. Your sessions are safe. Run this command again and open the address it prints:',
};

export const welcome = {
  title: 'Smaller sessions, the same conversations',
  intro:
    'DeepSeek Harness (DSH) stores every streamed token as a separate fragment, so long sessions grow large. DSH Vacuum joins those fragments.',
  same: 'Nothing you see changes',
  sameBody: 'Each new log is verified against the old one before replacing it.',
  undo: 'Every vacuum can be undone',
  undoBody: 'Even after you have added more turns to the session.',
  asks: 'Nothing changes without your approval',
  asksBody: 'A session that is open in DSH is never changed, and nothing leaves this computer.',
  homes: 'Where your sessions are',
  scan: 'Scan my sessions',
  scanNote: 'Scanning only measures. It changes no log.',
};
