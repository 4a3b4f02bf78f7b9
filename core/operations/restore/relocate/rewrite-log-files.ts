/**
 * Rewrites a log, its originals, undo records and parity as if the log had always had another `cwd`. A digest is
 * replaced only after the old one was verified, so an undo is checked as strictly after a move as before it.
 */
import { basename, join } from 'node:path';
import type { Digest } from '../../../base/bytes/digest.ts';
import { toError } from '../../../base/errors/failure.ts';
import { createReadReporter, type TaskControl } from '../../../base/workers/control.ts';
import { SESSION_DATA_DIRECTORY } from '../../../dsh/home/home-paths.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import { PLUGIN_ORIGINAL_SUFFIX } from '../../../dsh/home/plugin-files.ts';
import { readLineBlocks } from '../../../dsh/log/line-blocks.ts';
import { openLogFile } from '../../../dsh/log/log-file.ts';
import { readParityTrailer } from '../../../engine/parity/parity-format.ts';
import { writeParity } from '../../../engine/parity/parity.worker.ts';
import {
  getOriginalPath,
  getParityPath,
  getRecordPath,
  type HistoryEntry,
} from '../../../store/history/entries.ts';
import {
  countReusedBytes,
  encodeTrailer,
  type OperationRecord,
  readRecord,
} from '../../../store/history/undo-record.ts';
import { readOriginalText, type VacuumRecord } from '../original-text/undo-vacuums.ts';
import {
  type CwdChange,
  type HeaderEdit,
  ignoreContentError,
  mapFileDigest,
  mapTextDigest,
  planHeaderEdit,
  readChunks,
  writeEditedFile,
  writeVerifiedFile,
} from './header-edit.ts';

export interface LogRewrite {
  readonly log: LogEntry;
  /** Newest first. */
  readonly entries: readonly HistoryEntry[];
  readonly change: CwdChange;
  /** Receives each rewritten file under its name relative to the session's directory. */
  readonly stagedDirectory: string;
  readonly control: TaskControl;
}

const getDataName = (path: string): string => `${SESSION_DATA_DIRECTORY}/${basename(path)}`;

/** Returns the edits of the log and its originals. */
export async function rewriteLogFiles(job: LogRewrite): Promise<HeaderEdit[]> {
  const { log, entries, change, stagedDirectory } = job;
  const pluginOriginals = log.hasPluginOriginal ? [log.file + PLUGIN_ORIGINAL_SUFFIX] : [];
  const originals = entries.filter(({ hasOriginal }) => hasOriginal).map(getOriginalPath);
  const edits = new Map<string, HeaderEdit>();
  for (const file of [log.file, ...pluginOriginals, ...originals]) {
    const name = originals.includes(file) ? getDataName(file) : basename(file);
    const edit = planHeaderEdit({ file, encoding: log.encoding }, name, change);
    if (!edit) continue;
    writeEditedFile(edit, join(stagedDirectory, name));
    edits.set(file, edit);
  }
  await rewriteRecords(job, edits);
  for (const entry of entries) if (entry.hasParity) await rewriteParity(job, getParityPath(entry), edits);
  return [...edits.values()];
}

/** Finds the file that `digest` describes. Undefined if none is left, as when a later vacuum has replaced it. */
function findEditedFile(
  edits: Map<string, HeaderEdit>,
  digest: Digest,
): { edit: HeaderEdit; digest: Digest } | undefined {
  for (const edit of edits.values()) {
    const mapped = mapFileDigest(edit, digest);
    if (mapped) return { edit, digest: mapped };
  }
  return undefined;
}

async function rewriteParity(
  { log, stagedDirectory }: LogRewrite,
  path: string,
  edits: Map<string, HeaderEdit>,
): Promise<void> {
  using parityFile = openLogFile({ file: path, encoding: 'plain' });
  const covered = readParityTrailer(parityFile);
  const match = covered && findEditedFile(edits, covered);
  if (!match) return;
  const outcome = await writeParity({
    log: { ...log, file: join(stagedDirectory, match.edit.name) },
    covered: match.digest,
    target: join(stagedDirectory, getDataName(path)),
  });
  if ('failure' in outcome) throw toError(outcome.failure, outcome.cause);
}

/** Follows the chain that a restore would: vacuums apply to the log, and those before a repair to its original. */
async function rewriteRecords(job: LogRewrite, edits: Map<string, HeaderEdit>): Promise<void> {
  let base = edits.get(job.log.file);
  let laterVacuums: VacuumRecord[] = [];
  for (const entry of job.entries) {
    if (!entry.state) continue;
    const file = getRecordPath(entry, entry.state);
    const contents = await readRecord(file).catch((error: unknown) =>
      ignoreContentError(() => {
        throw error;
      }),
    );
    const isInChain = entry.state === 'undo' && (entry.kind === 'vacuum' || entry.kind === 'repair');
    const original = edits.get(getOriginalPath(entry));
    if (contents) {
      const record = { ...contents, file };
      const operation: OperationRecord = {
        ...record.operation,
        ...mapFileFields(record.operation, original, edits),
        ...(isInChain &&
          base &&
          ignoreContentError(() => mapTextFields(job, base as HeaderEdit, laterVacuums, record))),
      };
      const target = join(job.stagedDirectory, getDataName(file));
      writeVerifiedFile(target, readChunks(file, 0, record.blockBytes), [encodeTrailer(operation)]);
      if (isInChain) laterVacuums.push(record);
    }
    if (isInChain && entry.kind === 'repair') [base, laterVacuums] = [original, []];
  }
}

function mapFileFields(
  { fileAfter, fileBytesBefore, originalSha256 }: OperationRecord,
  original: HeaderEdit | undefined,
  edits: Map<string, HeaderEdit>,
): Partial<OperationRecord> {
  const mappedOriginal =
    original && originalSha256
      ? mapFileDigest(original, { bytes: fileBytesBefore, sha256: originalSha256 })
      : undefined;
  return {
    fileAfter: findEditedFile(edits, fileAfter)?.digest ?? fileAfter,
    fileBytesBefore: fileBytesBefore + (original ? original.newBytes.length - original.oldBytes.length : 0),
    originalSha256: mappedOriginal?.sha256 ?? originalSha256,
  };
}

/** Undefined if the record no longer matches `base`, and so could not be undone before the move either. */
function mapTextFields(
  { change, control }: LogRewrite,
  base: HeaderEdit,
  laterVacuums: readonly VacuumRecord[],
  record: VacuumRecord,
): Partial<OperationRecord> | undefined {
  const { textBefore, textBytesAfter = 0, textAfter, reusedRows } = record.operation;
  using file = openLogFile(base.source);
  const blocks = readLineBlocks(file, { onRead: createReadReporter(control) });
  if (textBefore) {
    const text = readOriginalText(blocks, [...laterVacuums, record]);
    const mapped = mapTextDigest(text, textBefore, change, countReusedBytes(reusedRows));
    return mapped && { textBefore: mapped, textBytesAfter: textBytesAfter + mapped.bytes - textBefore.bytes };
  }
  const mapped = textAfter && mapTextDigest(readOriginalText(blocks, laterVacuums), textAfter, change);
  return mapped && { textAfter: mapped };
}
