/**
 * The public JSON form of the internal objects that `--json` prints. Every key is spelled out, so renaming or
 * adding an internal field cannot change the output. `JSON.stringify` omits the keys whose value is undefined.
 * Messages are serialized in core/engine/conversation/serialize-message.ts, because the window exports them too.
 */
import type { SessionInfo } from '../core/dsh/home/session-filter.ts';
import type { SearchResult } from '../core/engine/conversation/sessions/search-sessions.ts';
import type { ExportFormat, ExportResult } from '../core/engine/conversation/types.ts';
import type { BackupSummary } from '../core/store/history/backups.ts';
import type { QuarantineEntry } from '../core/transaction/quarantine/entry.ts';

/** One line of `kept --json`. */
export const serializeBackup = (backup: BackupSummary): object => ({
  id: backup.id,
  path: backup.path,
  logExists: backup.logExists,
  restorable: backup.restorable,
  operations: backup.operations.map((operation) => ({
    id: operation.id,
    operation: operation.operation,
    run: operation.run,
    at: operation.at,
  })),
  savedBytes: backup.savedBytes,
  recordBytes: backup.recordBytes,
  originalBytes: backup.originalBytes,
  parityBytes: backup.parityBytes,
  pluginOriginalBytes: backup.pluginOriginalBytes,
  holdsOnlyCopy: backup.holdsOnlyCopy,
});

/** One line of `quarantine --json`. */
export const serializeQuarantineEntry = (entry: QuarantineEntry): object => ({
  key: entry.key,
  id: entry.id,
  path: entry.path,
  location: entry.location,
  isQuarantined: entry.isQuarantined,
  isFolder: entry.isFolder,
  why: entry.why,
  movedAt: entry.movedAt,
  run: entry.run,
  bytes: entry.bytes,
});

/** The only line of `export --json --output FILE`. */
export const serializeExportResult = (
  request: { readonly sessionId: string; readonly file: string; readonly format: ExportFormat },
  result: ExportResult,
): object => ({
  id: request.sessionId,
  file: request.file,
  format: request.format,
  messages: result.messages,
  damaged: result.damaged,
  inDatabase: result.inDatabase,
});

/** One line of `list --json`. */
export const serializeSession = (session: SessionInfo): object => ({
  id: session.id,
  path: session.path,
  version: session.version,
  title: session.title,
  cwd: session.cwd,
  origin: session.origin,
  parentSession: session.parentSession,
  createdAt: session.createdAt,
  lastUsedAt: session.lastUsedAt,
  bytes: session.bytes,
  isArchived: session.isArchived,
  isBlank: session.isBlank,
  inDatabase: session.inDatabase,
  error: session.error,
});

/** The lines of `search --json` for one session, one per message. */
export const serializeMatches = ({ session, matches, matchCount }: SearchResult): object[] =>
  matches.map((match) => ({
    id: session.id,
    path: session.path,
    title: session.title,
    cwd: session.cwd,
    origin: session.origin,
    inDatabase: session.inDatabase,
    matchCount,
    cursor: match.cursor,
    kind: match.kind,
    time: match.time,
    before: match.before,
    match: match.match,
    after: match.after,
  }));
