/** Copies a log with another `cwd` in its header. The bytes after the header are not decoded. Blocking. */
import { hash } from 'node:crypto';
import { ByteWriter } from '../../../base/bytes/byte-writer.ts';
import { areDigestsEqual, type Digest, Digester } from '../../../base/bytes/digest.ts';
import { MiB } from '../../../base/bytes/limits.ts';
import { findLineEnd } from '../../../base/bytes/lines.ts';
import { appendFrame } from '../../../base/bytes/zstd.ts';
import { LogError } from '../../../base/errors/failure.ts';
import { getCwdJson, replaceCwdJson } from '../../../dsh/format/header-cwd.ts';
import { type LogLocation, openLogFile, readExactly } from '../../../dsh/log/log-file.ts';
import { readHeader } from '../../../dsh/log/read-header.ts';
import { VerifiedFileWriter } from '../../../dsh/log/verified-file-writer.ts';

export interface CwdChange {
  /** JSON text; undefined for a header without `cwd`. A file with another `cwd` is left as it is. */
  readonly fromCwdJson: string | undefined;
  readonly toCwdJson: string | undefined;
  /** Frames to reuse, so that an undo gives the same bytes. See `MoveRecord.headerFrames`. */
  readonly headerFrames: Readonly<Record<string, string>>;
}

export interface HeaderEdit {
  readonly source: LogLocation;
  /** Relative to the session's directory. */
  readonly name: string;
  readonly size: number;
  /** The header as stored: a zstd frame, or the line itself. */
  readonly oldBytes: Buffer;
  readonly newBytes: Buffer;
  readonly oldLine: Buffer;
  readonly newLine: Buffer;
}

export const getFrameKey = (name: string, line: Buffer): string => `${name} ${hash('sha256', line)}`;

/** Undefined if the header of `source` is damaged or has another `cwd`. */
export function planHeaderEdit(source: LogLocation, name: string, change: CwdChange): HeaderEdit | undefined {
  using file = openLogFile(source);
  const header = ignoreContentError(() => readHeader(file));
  if (!header || getCwdJson(header.line) !== change.fromCwdJson) return undefined;
  const newLine = replaceCwdJson(header.line, change.toCwdJson);
  const storedFrame = change.headerFrames[getFrameKey(name, newLine)];
  const frame = new ByteWriter();
  if (source.encoding === 'plain') frame.writeBytes(newLine, 0, newLine.length);
  else if (storedFrame === undefined) appendFrame(frame, newLine, {});
  const newBytes = frame.length > 0 ? Buffer.from(frame.getView()) : Buffer.from(storedFrame ?? '', 'base64');
  const oldBytes = readExactly(file, Buffer.alloc(header.end), 0);
  return { source, name, size: file.size, oldBytes, newBytes, oldLine: header.line, newLine };
}

/** Undefined if `read` finds invalid content. An I/O error is rethrown. */
export function ignoreContentError<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (
      error instanceof LogError &&
      !['io-error', 'no-permission', 'changed-meanwhile'].includes(error.reason)
    )
      return undefined;
    throw error;
  }
}

/** Each chunk is valid until the next one is requested. */
export function* readChunks(path: string, start: number, end: number): Generator<Buffer> {
  using file = openLogFile({ file: path, encoding: 'plain' });
  const buffer = Buffer.allocUnsafe(Math.min(MiB, end - start));
  for (let offset = start; offset < end; offset += buffer.length)
    yield readExactly(file, buffer.subarray(0, end - offset), offset);
}

/** Creates `target` from `sources` in order, and reads every chunk back. */
export function writeVerifiedFile(target: string, ...sources: Iterable<Buffer>[]): void {
  using writer = new VerifiedFileWriter(target);
  const readBackBuffer = new ByteWriter();
  for (const chunks of sources) {
    for (const chunk of chunks) {
      if (!writer.write(chunk, readBackBuffer).equals(chunk))
        throw new LogError('proof-failed', `${target} reads back differently than written`);
    }
  }
}

export function writeEditedFile(
  { source, size, oldBytes, newBytes, newLine }: HeaderEdit,
  target: string,
): void {
  writeVerifiedFile(target, [newBytes], readChunks(source.file, oldBytes.length, size));
  using file = openLogFile({ file: target, encoding: source.encoding });
  if (!readHeader(file).line.equals(newLine))
    throw new LogError('proof-failed', `the header of ${target} reads back differently than written`);
}

/** If the source starts with the bytes of `digest`, returns the digest of the same range in the edited file. */
export function mapFileDigest(
  { source, size, oldBytes, newBytes }: HeaderEdit,
  digest: Digest,
): Digest | undefined {
  if (digest.bytes < oldBytes.length || digest.bytes > size) return undefined;
  const [before, after] = [new Digester(), new Digester()];
  before.update(oldBytes);
  after.update(newBytes);
  for (const chunk of readChunks(source.file, oldBytes.length, digest.bytes)) {
    before.update(chunk);
    after.update(chunk);
  }
  return areDigestsEqual(before.digest(), digest) ? after.digest() : undefined;
}

/** Like `mapFileDigest`, for decoded text. `blocks` hold whole lines, and start with the header. `digest` excludes the `skippedBytes` after the header. */
export function mapTextDigest(
  blocks: Iterable<Buffer>,
  digest: Digest,
  { toCwdJson }: CwdChange,
  skippedBytes = 0,
): Digest | undefined {
  const [before, after] = [new Digester(), new Digester()];
  let remainingBytes = digest.bytes;
  let bytesToSkip = skippedBytes;
  for (const block of blocks) {
    const header = block.subarray(0, remainingBytes === digest.bytes ? findLineEnd(block, 0) : 0);
    if (header.length > 0) after.update(replaceCwdJson(header, toCwdJson));
    before.update(header);
    remainingBytes -= header.length;
    const rowsStart = Math.min(block.length, header.length + bytesToSkip);
    bytesToSkip -= rowsStart - header.length;
    const covered = block.subarray(rowsStart, rowsStart + remainingBytes);
    after.update(covered);
    before.update(covered);
    remainingBytes -= covered.length;
    if (remainingBytes === 0) break;
  }
  return areDigestsEqual(before.digest(), digest) ? after.digest() : undefined;
}
