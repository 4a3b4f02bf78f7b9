import { evictDeletedLogs } from '../../store/catalog/catalog.ts';
import { assertHome } from '../../dsh/home/directory-checks.ts';
import { findLogs, type LogEntry } from '../../dsh/home/logs.ts';
import { resolveSessionId } from '../../dsh/home/select.ts';
import { NEWEST_VERSION } from '../../dsh/format/versions.ts';
import { LogError } from '../../base/errors/failure.ts';

export interface SelectedLog {
  readonly log: LogEntry;
  /** Other logs of the session that DSH might load instead: copies, or unreadable newer generations. */
  readonly alternativeLogs: readonly LogEntry[];
}

const rankReadability = ({ size, version }: LogEntry): number =>
  Number(size > 0 && version <= NEWEST_VERSION);
const rankEncoding = ({ encoding }: LogEntry): number => Number(encoding === 'zstd');

/** Sorts the log to read first: the newest readable generation, compressed rather than plain. */
export const compareReadability = (a: LogEntry, b: LogEntry): number =>
  rankReadability(b) - rankReadability(a) || b.version - a.version || rankEncoding(b) - rankEncoding(a);

/** Selects the session's newest readable generation, preferring a compressed file to a plain one. */
export async function selectLog(home: string, idOrPrefix: string): Promise<SelectedLog> {
  await assertHome(home);
  const { logs, inaccessibleEntries } = await findLogs(home);
  await evictDeletedLogs(home, logs);
  const id = resolveSessionId(
    idOrPrefix,
    [...logs, ...inaccessibleEntries].map((entry) => entry.id),
  );
  const [log, ...others] = logs.filter((entry) => entry.id === id).sort(compareReadability);
  if (log) return { log, alternativeLogs: others.filter(({ version }) => version >= log.version) };
  const { reason = 'io-error', message } = inaccessibleEntries.find((entry) => entry.id === id) ?? {};
  throw new LogError(reason, `${id} cannot be read: ${message}`);
}
