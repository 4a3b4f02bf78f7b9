import { createReadStream } from 'node:fs';
import { open, rename, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ensureDirectory, inheritOwner } from '../../base/fs/durable.ts';
import { getErrorMessage, ignoreNotFound } from '../../base/errors/system-errors.ts';
import { MiB } from '../../base/bytes/limits.ts';
import type { Environment } from '../../dsh/home/homes.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import { getRunLogPath } from '../settings/locations.ts';
import type { Settings } from '../settings/schema.ts';
import type {
  FileResult,
  OperationName,
  RunOutcome,
  RunRecord,
  RunTotals,
  Trigger,
} from '../../base/errors/records.ts';
import { isChange, isFailure, computeTotals } from './results.ts';

/** Above this size the run log is renamed to `<name>.1`, replacing any previous one. */
const ROTATE_BYTES = 8 * MiB;

const omitTitle = (key: string, value: unknown): unknown => (key === 'title' ? undefined : value);

/** The copy of the run log that History and `restore --run` read. Unlike `settings.logFile`, it never moves. */
export const getJournalPath = (home: string): string => join(getHomePaths(home).data, 'runs.jsonl');

/** The journal omits the logs that a run neither changed nor failed on. */
export const isJournaled = (record: RunRecord): boolean =>
  record.mark !== 'file' || isChange(record) || isFailure(record);

/** Appends records in order, without making the run wait. A failure to log never stops a run. */
export class RunLog {
  readonly #path: string;
  #bufferedLines = '';
  #pendingWrites: Promise<void>;
  #firstErrorMessage: string | undefined;

  constructor(path: string) {
    this.#path = path;
    this.#pendingWrites = this.#tryWrite(async () => {
      await ensureDirectory(dirname(path));
      if (((await ignoreNotFound(stat(path)))?.size ?? 0) > ROTATE_BYTES) await rename(path, `${path}.1`);
    });
  }

  append(record: RunRecord): void {
    if (this.#bufferedLines === '')
      this.#pendingWrites = this.#pendingWrites.then(() => this.#tryWrite(() => this.#flushLines()));
    this.#bufferedLines += `${JSON.stringify(record, omitTitle)}\n`;
  }

  /** Waits for pending writes. Resolves to the message of the first write error, if any. */
  async close(): Promise<string | undefined> {
    await this.#pendingWrites;
    return this.#firstErrorMessage;
  }

  async #flushLines(): Promise<void> {
    const lines = this.#bufferedLines;
    this.#bufferedLines = '';
    await using file = await open(this.#path, 'a+', 0o600);
    const { size } = await file.stat();
    if (size === 0) await inheritOwner(this.#path);
    // A crash or a full disk may have left an unterminated line.
    const lastCharacter =
      size === 0 ? '\n' : String((await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer);
    await file.writeFile(lastCharacter === '\n' ? lines : `\n${lines}`);
  }

  #tryWrite(write: () => Promise<void>): Promise<void> {
    return write().catch((error: unknown) => {
      this.#firstErrorMessage ??= getErrorMessage(error);
    });
  }
}

export interface PastRun {
  readonly run: string;
  readonly operation: OperationName;
  readonly trigger: Trigger;
  readonly dryRun: boolean;
  /** ISO 8601. */
  readonly startedAt: string;
  /** Undefined for a run that is in progress or was killed. */
  outcome?: RunOutcome;
  message?: string;
  totals: RunTotals;
  /** The logs it changed, would change, or failed on. */
  readonly files: FileResult[];
}

/** Newest first. Skips lines without a run id, such as those of the dsh-session-vacuum plugin. */
export async function readRuns(
  home: string,
  settings: Pick<Settings, 'logFile'>,
  env?: Environment,
): Promise<PastRun[]> {
  // Release 0.1.0 wrote no journal. A run that is in both files is replaced by its second `run-start`.
  const paths = [getRunLogPath(home, settings, env), getJournalPath(home)];
  const runs = new Map<string, PastRun>();
  for (const file of paths.flatMap((path) => [`${path}.1`, path]))
    await addFileRecords(runs, file).catch(() => undefined);
  for (const run of runs.values()) if (!run.outcome) run.totals = computeTotals(run.files);
  return [...runs.values()].reverse().sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
}

/** Streams the file, because decoding 8 MiB at once blocks the thread for 70 ms. `readline` would also split at U+2028. */
async function addFileRecords(runs: Map<string, PastRun>, path: string): Promise<void> {
  const addLine = (line: string): void => {
    const record = parseRecord(line);
    if (record) addRecord(runs, record);
  };
  let partialLine = '';
  for await (const text of createReadStream(path, 'utf8') as AsyncIterable<string>) {
    const lines = text.split('\n');
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() as string;
    lines.forEach(addLine);
  }
  addLine(partialLine);
}

function parseRecord(line: string): RunRecord | undefined {
  try {
    const record = JSON.parse(line) as RunRecord | null;
    return typeof record?.run === 'string' ? record : undefined;
  } catch {
    return undefined;
  }
}

function addRecord(runs: Map<string, PastRun>, record: RunRecord): void {
  if (record.mark === 'run-start') {
    const { run, operation, trigger, dryRun, t: startedAt } = record;
    runs.set(run, { run, operation, trigger, dryRun, startedAt, totals: computeTotals([]), files: [] });
    return;
  }
  const pastRun = runs.get(record.run);
  if (!pastRun) return;
  if (record.mark === 'file') {
    const { t, run, mark, ...result } = record;
    if (isChange(result) || isFailure(result)) pastRun.files.push(result);
  } else if (record.mark === 'run-error') {
    pastRun.message = record.message;
  } else {
    const { t, run, mark, outcome, durationMs, ...totals } = record;
    Object.assign(pastRun, { outcome, totals });
  }
}
