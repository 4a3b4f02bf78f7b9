/**
 * Searches files for attachment digests. Any occurrence counts, since a prompt or a tool call can name an
 * attachment by its path as well as by `attachmentId`. Blocking.
 */
import { filterObjects, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { parseRow } from '../../../base/bytes/parse-row.ts';
import { LogError } from '../../../base/errors/failure.ts';
import { getFragmentText } from '../../../dsh/format/events.ts';
import { readLineBlocks } from '../../../dsh/log/line-blocks.ts';
import { type LogFile, openLogFile, readExactly } from '../../../dsh/log/log-file.ts';
import { detectStoredEncoding } from '../../../engine/diagnosis/analyze-log.ts';

const DIGEST_LENGTH = 64;
const HEX_RUN = /[0-9a-f]{64,}/gi;
const HEX_DIGITS: ReadonlySet<unknown> = new Set('0123456789abcdefABCDEF');
const CHUNK_BYTES = 1024 * 1024;
/** Matches the name of every log and backup, and of our originals. */
const LOG_NAME = /(?:\.jsonl|\.original$)[^/\\]*$/;
const ZSTD_NAME = /zstd[^/\\]*$/;

export class ReferenceScanner {
  readonly referencedDigests = new Set<string>();
  readonly #digests: ReadonlySet<string>;
  readonly #onRead: () => void;
  /** The end of the text streamed so far, by block index, so that a digest split across fragments is found. */
  readonly #streamTails = new Map<unknown, string>();

  /** `onRead` is called before each read, and may throw to stop. */
  constructor(digests: ReadonlySet<string>, onRead: () => void) {
    this.#digests = digests;
    this.#onRead = onRead;
  }

  /** Throws unless all of the file at the absolute `path` can be read as text. */
  scanFile(path: string): void {
    using opened = openLogFile({ file: path, encoding: ZSTD_NAME.test(path) ? 'zstd' : 'plain' });
    const file = detectStoredEncoding(opened);
    this.#streamTails.clear();
    if (file.encoding === 'plain' && !LOG_NAME.test(path)) return this.#scanChunks(file);
    for (const block of readLineBlocks(file, { onRead: this.#onRead })) {
      if (file.encoding === 'plain') assertText(block);
      const text = block.toString('latin1');
      this.#scanText(text);
      this.#scanStreams(block, text);
    }
  }

  /** For files that may be one line of any length. */
  #scanChunks(file: LogFile): void {
    const buffer = Buffer.allocUnsafe(Math.min(file.size, CHUNK_BYTES + DIGEST_LENGTH));
    for (let offset = 0; offset < file.size; offset += CHUNK_BYTES) {
      this.#onRead();
      const chunk = readExactly(file, buffer.subarray(0, file.size - offset), offset);
      assertText(chunk);
      this.#scanText(chunk.toString('latin1'));
    }
  }

  #scanText(text: string): void {
    for (const hexRun of text.match(HEX_RUN) ?? []) {
      const lowerCaseRun = hexRun.toLowerCase();
      for (let start = 0; start + DIGEST_LENGTH <= hexRun.length; start++) {
        const digest = lowerCaseRun.slice(start, start + DIGEST_LENGTH);
        // A slice would keep the whole of `text` alive.
        if (this.#digests.has(digest)) this.referencedDigests.add(Buffer.from(digest).toString());
      }
    }
  }

  /** `text` is `block` in Latin-1, so both have the same offsets. */
  #scanStreams(block: Buffer, text: string): void {
    for (let offset = text.indexOf('chunk'); offset >= 0;) {
      const end = text.indexOf('\n', offset) + 1 || text.length;
      const row = toObject(parseRow(block, text.lastIndexOf('\n', offset) + 1, end));
      const data = toObject(row.data);
      this.#scanFragments(row.type, data);
      for (const record of filterObjects(data.stream)) this.#scanFragments(record.type, record);
      offset = text.indexOf('chunk', end);
    }
  }

  #scanFragments(type: unknown, body: JsonObject): void {
    const blockIndex = body.index ?? toObject(body.chunk).index;
    const text = (this.#streamTails.get(blockIndex) ?? '') + getFragmentText(type, body);
    if (text.length >= DIGEST_LENGTH) this.#scanText(text);
    // Only trailing hex digits can start a digest, which keeps most tails too short to scan.
    let tailStart = text.length;
    while (text.length - tailStart < DIGEST_LENGTH && HEX_DIGITS.has(text[tailStart - 1])) tailStart--;
    this.#streamTails.set(blockIndex, text.slice(tailStart));
  }
}

/** A database or an archive may store a digest in a form that a text search misses. */
function assertText(bytes: Buffer): void {
  if (bytes.includes(0)) throw new LogError('not-a-log', 'it is a database or another binary file');
}
