import type { FileResult } from '../../core/base/errors/records.ts';
import type { Column } from '../terminal/table.ts';
import { formatBytes, formatCount, formatDate } from '../terminal/text.ts';

const UUID_ID = /^(?:session-)?([0-9a-f]{8})-[0-9a-f-]{27}$/;

/** Shortens a UUID-based `id` to a prefix that `--session` accepts. */
export const abbreviateId = (id: string): string => UUID_ID.exec(id)?.[1] ?? id;

/** Falls back to the project directory's name when the header, and so `cwd`, is unreadable. */
export const getProjectName = ({ cwd, path }: Pick<FileResult, 'cwd' | 'path'>): string =>
  cwd === undefined
    ? (path.split('/')[1] ?? '').replace(/^--|--$/g, '')
    : (cwd.split(/[/\\]/).findLast(Boolean) ?? cwd);

export const SESSION_COLUMN: Column<Pick<FileResult, 'id'> & Partial<FileResult>> = {
  heading: 'SESSION',
  formatCell: ({ id, superseded, version, inDatabase }) =>
    abbreviateId(id) +
    (superseded ? ` (old v${version})` : '') +
    (inDatabase ? ' (in database, may be out of date)' : ''),
};
const TITLE_COLUMN: Column<FileResult> = {
  heading: 'TITLE',
  formatCell: ({ title }) => title ?? '-',
  maxWidth: 30,
};
export const PROJECT_COLUMN: Column<Pick<FileResult, 'cwd' | 'path'>> = {
  heading: 'PROJECT',
  formatCell: getProjectName,
  maxWidth: 18,
};
export const SIZE_COLUMN: Column<FileResult> = {
  heading: 'SIZE',
  formatCell: ({ bytesBefore }) => formatBytes(bytesBefore),
  align: 'right',
};

const MODIFIED_COLUMN: Column<FileResult> = {
  heading: 'MODIFIED',
  formatCell: ({ modifiedAt }) => (modifiedAt === 0 ? '-' : formatDate(modifiedAt)),
};

/** The leading columns of a table with one row per log. */
export const LOG_COLUMNS = [SESSION_COLUMN, MODIFIED_COLUMN, TITLE_COLUMN, PROJECT_COLUMN, SIZE_COLUMN];

export const EVENTS_COLUMN: Column<FileResult> = {
  heading: 'EVENTS',
  align: 'right',
  formatCell: ({ eventsBefore, eventsAfter }) => {
    const counts = [...new Set([eventsBefore, eventsAfter])].filter((count) => count !== null);
    return counts.map(formatCount).join(' -> ') || '-';
  },
};

export const STATUS_COLUMN: Column<FileResult> = {
  heading: 'STATUS',
  formatCell: ({ status, message, lossless, losslessDetail }) => {
    const mode = lossless ? ` (frames only${losslessDetail ? `: ${losslessDetail}` : ''})` : '';
    const isFromPlugin = lossless === 'unknown-event' || lossless === 'unknown-source';
    const advice = isFromPlugin ? '; to join its fragments, first run "dsh-vacuum repair --compat"' : '';
    return `${status}${mode}${advice}${message ? `: ${message}` : ''}`;
  },
};
