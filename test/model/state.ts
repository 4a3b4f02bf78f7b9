/** A snapshot of a home. Logs and turns are read without core/. */
import { hash } from 'node:crypto';
import { globSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { zstdDecompressSync } from 'node:zlib';
import { listBackups } from '../../core/store/history/backups.ts';
import { readRecord } from '../../core/store/history/undo-record.ts';
import { listQuarantineEntries } from '../../core/transaction/quarantine/list.ts';
import { parseLines, splitFrames } from '../support/log-file.ts';
import { countEvents, getFirstSeq } from '../support/seqs.ts';

const LOG_PATH = /^sessions\/[^/]+\/[^/]+\/session[^/]*\.jsonl\.zstd$/;
/** Without rebuilds, whose undo ends with the next operation on the log. */
const RECORD_NAME = /\.(vacuum|repair)\.undo$/;

const CHECKSUM_BYTES = 4;

export const hashBytes = (bytes: Buffer) => hash('sha256', bytes);

/** Returns undefined for a frame that does not decode. */
function decodeFrame(frame: Buffer) {
  try {
    return zstdDecompressSync(frame).toString();
  } catch {
    return undefined;
  }
}

function parseLog(bytes: Buffer) {
  const contentLength = bytes.findLastIndex((byte) => byte !== 0) + 1;
  const hasZeroTail = bytes.length - contentLength > CHECKSUM_BYTES;
  const frames = splitFrames(bytes.subarray(0, contentLength));
  const frameTexts = frames.slice(0, -1).map(decodeFrame);
  // The last frame's checksum may itself end in zeros.
  const lastFrame = bytes.subarray(contentLength - frames.at(-1)!.length);
  const lastTexts = Array.from({ length: CHECKSUM_BYTES }, (_, zeroCount) =>
    decodeFrame(lastFrame.subarray(0, frames.at(-1)!.length + zeroCount)),
  );
  frameTexts.push(lastTexts.find(Boolean));
  const text = frameTexts.join('');
  const rows = parseLines(text.replaceAll('\r', ''));
  const events = rows.filter(({ type }) => type !== 'session');
  const hasCorruptFrame = frameTexts.includes(undefined);
  const isContiguous = events.every(
    (row, index) =>
      index === 0 || getFirstSeq(row) === getFirstSeq(events[index - 1]!) + countEvents(events[index - 1]!),
  );
  return {
    /** Of the frames that decode. */
    text,
    hasCorruptFrame,
    isWellFormed: !hasCorruptFrame && !hasZeroTail && isContiguous && !text.includes('\n\n'),
    /** A turn is identified by the id of its user message, which every rewrite and migration preserves. */
    turns: new Set<string>(
      events
        .filter(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
        .map(({ data }) => data.id),
    ),
  };
}

const parsedLogs = new Map<string, ReturnType<typeof parseLog>>();

function readLog(path: string, bytes: Buffer) {
  const sha256 = hashBytes(bytes);
  return {
    path,
    sessionId: basename(dirname(path)),
    version: Number(/\.v(\d+)\./.exec(basename(path))?.[1] ?? 0),
    bytes,
    sha256,
    ...parsedLogs.getOrInsertComputed(sha256, () => parseLog(bytes)),
  };
}

export type LogState = ReturnType<typeof readLog>;

export const collectTurns = (logs: readonly LogState[]) => new Set(logs.flatMap(({ turns }) => [...turns]));

/** The operations that the product offers to undo. */
async function listOperations(home: string) {
  const rewrites = (await listBackups(home))
    .filter(({ logExists }) => logExists)
    .flatMap(({ id: sessionId, path, operations }) =>
      operations.map((operation) => ({ ...operation, sessionId, path })),
    );
  const moves = (await listQuarantineEntries(home)).map((entry) => ({
    id: entry.key,
    operation: entry.isQuarantined ? ('quarantine' as const) : ('rename' as const),
    run: entry.run,
    at: new Date(entry.movedAt).toISOString(),
    sessionId: entry.id,
    path: entry.path,
  }));
  // By time and path, because run ids and quarantine keys are not determined by the seed.
  return [...rewrites, ...moves].sort((a, b) => a.at.localeCompare(b.at) || a.path.localeCompare(b.path));
}

export type OperationState = Awaited<ReturnType<typeof listOperations>>[number];

/** Identifies an operation wherever its files are moved to. A copied session repeats its keys. */
export const getOperationKey = ({ id, operation, run, at }: Omit<OperationState, 'sessionId' | 'path'>) =>
  operation === 'quarantine' || operation === 'rename' ? id : `${run} ${at}`;

export async function readState(home: string) {
  const files = readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(home, join(parentPath, name)).replaceAll(sep, '/'))
    .filter((path) => /^(sessions|dsh-vacuum\/(history|quarantine))\//.test(path) && !path.endsWith('.lock'))
    .sort()
    .map((path) => ({ path, bytes: readFileSync(join(home, path)) }));
  const copies = files
    .filter(({ path }) => /\.(zstd|original)$/.test(path))
    .map(({ path, bytes }) => readLog(path, bytes));
  const records = await Promise.all(
    files
      .filter(({ path }) => RECORD_NAME.test(path))
      .map(async ({ path }) => ({ ...(await readRecord(join(home, path))).operation, file: path })),
  );
  return {
    digests: Object.fromEntries(files.map(({ path, bytes }) => [path, hashBytes(bytes)])),
    logs: copies.filter(({ path }) => LOG_PATH.test(path)),
    /** In any file: logs, kept originals and the quarantine. */
    storedTurns: collectTurns(copies),
    records,
    /** Of every undo record and quarantine entry on disk, whether or not the product lists it. */
    operationKeys: [
      ...records.map(({ run, at }) => `${run} ${at}`),
      ...globSync('*', { cwd: join(home, 'dsh-vacuum/quarantine') }),
    ],
    operations: await listOperations(home),
  };
}

export type State = Awaited<ReturnType<typeof readState>>;
