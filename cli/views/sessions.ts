import { getFilterOrigin, type SessionInfo } from '../../core/dsh/home/session-filter.ts';
import type { MessageMatch } from '../../core/engine/conversation/sessions/search-log.ts';
import type { SearchResult } from '../../core/engine/conversation/sessions/search-sessions.ts';
import { type Column, formatTable } from '../terminal/table.ts';
import { formatBytes, formatCount, formatDate, pluralize, sanitizeTerminalText } from '../terminal/text.ts';
import { abbreviateId, getProjectName, PROJECT_COLUMN } from './columns.ts';

const formatNotes = ({ isArchived, isBlank, inDatabase, error }: SessionInfo): string =>
  [
    isArchived && 'archived',
    isBlank && 'blank',
    inDatabase && 'in database, may be out of date',
    error !== undefined && `unreadable: ${error}`,
  ]
    .filter(Boolean)
    .join(', ');

const COLUMNS: Column<SessionInfo>[] = [
  { heading: 'SESSION', formatCell: ({ id }) => abbreviateId(id) },
  { heading: 'TITLE', formatCell: ({ title }) => title ?? '-', maxWidth: 40 },
  PROJECT_COLUMN,
  { heading: 'ORIGIN', formatCell: (session) => getFilterOrigin(session) ?? '-' },
  { heading: 'PARENT', formatCell: ({ parentSession = '-' }) => abbreviateId(parentSession), maxWidth: 44 },
  { heading: 'LAST USED', formatCell: ({ lastUsedAt }) => formatDate(lastUsedAt) },
  { heading: 'SIZE', formatCell: ({ bytes }) => formatBytes(bytes), align: 'right' },
  { heading: '', formatCell: formatNotes },
];

export async function formatSessionList(sessions: readonly SessionInfo[]): Promise<string[]> {
  const totalBytes = sessions.reduce((sum, { bytes }) => sum + bytes, 0);
  return [
    ...(await formatTable(COLUMNS, sessions)),
    '',
    `Total: ${pluralize(sessions.length, 'session')}, ${formatBytes(totalBytes)}.`,
  ];
}

function formatMatch({ kind, time, offset, before, match, after }: MessageMatch): string {
  const excerpt = `${offset > before.length ? '…' : ''}${before}${match}${after}`;
  return `  ${time === null ? '-' : formatDate(time)}  ${kind}: ${excerpt}`;
}

export function formatSearchResult({ session, matches, matchCount }: SearchResult): string[] {
  const { id, title, origin } = session;
  const heading = [abbreviateId(id), title, `(${getProjectName(session)})`, origin, formatNotes(session)];
  const omittedCount = matchCount - matches.length;
  return [
    heading.filter(Boolean).join('  '),
    ...matches.map(formatMatch),
    ...(omittedCount > 0 ? [`  and ${formatCount(omittedCount)} more; raise --limit to see them`] : []),
    '',
  ].map(sanitizeTerminalText);
}
