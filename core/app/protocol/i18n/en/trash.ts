export const trash = {
  subtitle_one: 'Deleted sessions and cleaned files can be restored for at least {{count, number}} day.',
  subtitle_other: 'Deleted sessions and cleaned files can be restored for at least {{count, number}} days.',
  contents: 'In the trash',
  empty: 'The trash is empty',
  emptyBody: 'Sessions that you delete and files that you clean are listed here.',
  deletedSession: 'Deleted session',
  movedAt: 'Moved here {{when}}',
  expiresAt: 'Expires {{when}} at the earliest',
  restore: 'Restore',
  restoreNamed: 'Restore {{name}}',
  emptyNow: 'Empty now…',
  emptyTitle_one: 'Permanently delete {{count, number}} item ({{size}})?',
  emptyTitle_other: 'Permanently delete {{count, number}} items ({{size}})?',
  irreversible: 'This cannot be undone.',
  includesSessions_one: 'That includes the conversation of {{count, number}} session.',
  includesSessions_other: 'That includes the conversations of {{count, number}} sessions.',
  deletePermanently: 'Delete permanently',
  quarantine: 'Quarantine',
  quarantineAbout: 'It never expires. Its entries are restored under Health.',
  emptyQuarantine: 'Empty the quarantine…',
  onlyCopy: 'A log in the quarantine may be the only copy of its conversation.',
  openHealth: 'Show under Health',
};

export const deletion = {
  delete: 'Delete…',
  title_one: 'Move {{count, number}} session to the trash?',
  title_other: 'Move {{count, number}} sessions to the trash?',
  confirm: 'Move to the trash',
  retention_one:
    '{{size}} is freed when the trash is emptied: after {{count, number}} day, on {{date}} at the earliest. Until then you can undo this.',
  retention_other:
    '{{size}} is freed when the trash is emptied: after {{count, number}} days, on {{date}} at the earliest. Until then you can undo this.',
  selected_one: '{{count, number}} selected session',
  selected_other: '{{count, number}} selected sessions',
  descendants_one: '{{count, number}} subagent or side session is deleted too',
  descendants_other: '{{count, number}} subagent or side sessions are deleted too',
  parentStays_one: '{{count, number}} session has a parent that stays and can then no longer open it.',
  parentStays_other: '{{count, number}} sessions have a parent that stays and can then no longer open them.',
  refused_one: '{{count, number}} session is left unchanged',
  refused_other: '{{count, number}} sessions are left unchanged',
  childrenStay_one:
    '{{count, number}} subagent or side session stays in place. A cleanup does not remove it while its parent is in the quarantine.',
  childrenStay_other:
    '{{count, number}} subagent or side sessions stay in place. A cleanup does not remove them while their parent is in the quarantine.',
  childrenOrphaned_one:
    '{{count, number}} subagent or side session loses its parent, so a cleanup may then offer to remove it.',
  childrenOrphaned_other:
    '{{count, number}} subagent or side sessions lose their parent, so a cleanup may then offer to remove them.',
};

export const move = {
  move: 'Move…',
  chooseTitle: 'Move to another project directory',
  about: 'For a renamed project, or for sessions from another computer.',
  directory: 'Project directory, as an absolute path',
  includeSiblings_one: 'Also move {{count, number}} other session of this project',
  includeSiblings_other: 'Also move {{count, number}} other sessions of this project',
  preview: 'Preview',
  rejected: 'The sessions cannot be moved to this path.',
  title_one: 'Move {{count, number}} session?',
  title_other: 'Move {{count, number}} sessions?',
  body: 'The project directory becomes {{directory}}',
  guarantee:
    'That directory must exist before you continue a session. Conversations, including the paths in them, stay the same, and you can undo the move in History.',
  descendants_one: '{{count, number}} subagent or side session is moved too',
  descendants_other: '{{count, number}} subagent or side sessions are moved too',
  confirm: 'Move',
};
