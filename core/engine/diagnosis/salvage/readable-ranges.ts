/** Finds the byte ranges of a log that can be decoded. */
import { MiB } from '../../../base/bytes/limits.ts';
import { LogError } from '../../../base/errors/failure.ts';
import { findNextFrame } from '../../../dsh/log/frame-search.ts';
import {
  CHECKSUM_BYTES,
  FRAME_FAULT_MESSAGES,
  type FrameFault,
  FrameWalker,
} from '../../../dsh/log/frames.ts';
import { assertWithinExpansionLimit } from '../../../dsh/log/limit-checks.ts';
import { BadFrameError, readLineBlocks, type ReadRange } from '../../../dsh/log/line-blocks.ts';
import { type LogFile, readExactly } from '../../../dsh/log/log-file.ts';
import type { FindingDefinition, FindingDetails } from '../model/finding-definitions.ts';
import { BAD_FRAME, TORN_TAIL, ZERO_TAIL, ZEROED_END } from '../rules/frames.ts';
import {
  applyCorrections,
  type BitCorrector,
  type ByteCorrection,
  ZERO_RUN,
} from './bit-correction/bit-corrector.ts';
import { isOnlyChecksumDamaged } from './checksum.ts';
import { measureSalvage, type Salvage } from './damaged-frame.ts';
import { decodePartialBlock, MAX_PARTIAL_TEXT_BYTES } from './partial-block.ts';

/** Consecutive readable frames. */
export interface ReadableRange {
  readonly from: number;
  to: number;
  /** The index of its first frame. An unreadable range counts as one frame. */
  readonly frame: number;
  /** Its last frame is truncated. The complete lines in it are retained, as in DSH. */
  isTorn: boolean;
  /** Set if it is one damaged frame: the length of the text that is kept. No checksum covers that text. */
  readonly salvagedBytes?: number;
  /** The salvaged text comes from `decodePartialBlock`. */
  readonly hasPartialBlock?: boolean;
  /** Corrects a flipped bit in its last frame. */
  correction?: ByteCorrection;
  /** The fault in the bytes after the range. With `isUnreadable`, those bytes may have contained events. */
  fault?: {
    readonly definition: FindingDefinition;
    readonly details: FindingDetails;
    readonly isUnreadable: boolean;
  };
}

export interface ReadableLog {
  readonly file: LogFile;
  readonly ranges: readonly ReadableRange[];
  readonly onRead: ReadRange['onRead'];
  /** Replaces `readRangeText`, for text that another thread may have decoded. */
  readonly readDecodedAhead?: (source: ReadableLog, range: ReadableRange) => Iterable<Buffer>;
}

const SEARCH_BYTES = 64 * 1024;
/** A frame may end in a few zero bytes by chance. */
const MIN_ZEROED_BYTES = 16;
/** Storage loses whole sectors, so real damage has at most about one fault for each. */
const BAD_FRAME_LIMIT = { freeCount: 500, bytesPerFrame: 4096, maxCount: 10_000 };
const BATCH_BYTES = { min: 4096, max: MiB };
const SKIPPABLE_FRAME_MAGIC = 0x184d2a50;

export interface ScanOptions {
  readonly onRead?: ReadRange['onRead'];
  /** Otherwise only frames near visible damage are decoded, so reading the result may still meet a `BadFrameError`. */
  readonly verifiesAllFrames?: boolean;
  /** Without one, no flipped bit is corrected. All scans of a log share one, and so its budget. */
  readonly corrector?: BitCorrector;
}

export function findReadableRanges(file: LogFile, options: ScanOptions): ReadableLog {
  const whole = { from: 0, to: file.size, frame: 0, isTorn: false };
  const ranges = file.encoding === 'plain' ? [whole] : new RangeScanner(file, options).scanRanges();
  return createReadableLog(file, ranges, options.onRead);
}

/** The result reads `file` with the corrections of `ranges` applied. */
export function createReadableLog(
  file: LogFile,
  ranges: ReadableLog['ranges'],
  onRead: ReadRange['onRead'],
): ReadableLog {
  return {
    file: applyCorrections(
      file,
      ranges.flatMap(({ correction }) => correction ?? []),
    ),
    ranges,
    onRead,
  };
}

type TextRange = ReadRange & Pick<ReadableRange, 'salvagedBytes' | 'hasPartialBlock'>;

/** Yields the text of `range` in blocks of whole lines. */
export function* readRangeText(
  { file, onRead }: Omit<ReadableLog, 'ranges'>,
  range: TextRange,
): Generator<Buffer> {
  const { from = 0, to = file.size, salvagedBytes, hasPartialBlock } = range;
  let remainingBytes = salvagedBytes ?? Infinity;
  try {
    const blocks = hasPartialBlock
      ? [decodePartialBlock(file, from, to)]
      : readLineBlocks(file, { from, to, onRead, stopAtFault: salvagedBytes !== undefined });
    for (const block of blocks) {
      if (block.length >= remainingBytes) return yield block.subarray(0, remainingBytes);
      remainingBytes -= block.length;
      yield block;
    }
  } catch (error) {
    if (!(error instanceof LogError && error.reason === 'torn-tail')) throw error;
  }
}

/** Returns the offset after the last non-zero byte. */
export function findContentEnd(file: LogFile): number {
  const buffer = Buffer.allocUnsafe(SEARCH_BYTES);
  for (let end = file.size; end > 0; end -= SEARCH_BYTES) {
    const start = Math.max(0, end - SEARCH_BYTES);
    const last = readExactly(file, buffer.subarray(0, end - start), start).findLastIndex(Boolean);
    if (last >= 0) return start + last + 1;
  }
  return 0;
}

/** A skippable frame (RFC 8878) is valid zstd. No DSH writes one yet, and no flipped bit makes one. */
function assertNotSkippable(file: LogFile, offset: number): void {
  if ((readExactly(file, Buffer.alloc(4), offset).readUInt32LE() & ~0xf) !== SKIPPABLE_FRAME_MAGIC) return;
  throw new LogError(
    'future-version',
    `byte ${offset} starts a skippable zstd frame, which this release cannot interpret`,
  );
}

class RangeScanner {
  readonly #file: LogFile;
  readonly #walker: FrameWalker;
  readonly #verifiesAllFrames: boolean;
  readonly #onRead: ReadRange['onRead'];
  readonly #corrector: BitCorrector | undefined;
  readonly #searchBuffer: Buffer;
  #frameIndex = 0;
  #badFrameCount = 0;
  #decodedBytes = 0;

  constructor(file: LogFile, { onRead, verifiesAllFrames = false, corrector }: ScanOptions) {
    this.#file = file;
    this.#walker = new FrameWalker(file, SEARCH_BYTES);
    this.#searchBuffer = Buffer.allocUnsafe(Math.min(SEARCH_BYTES, file.size));
    this.#verifiesAllFrames = verifiesAllFrames;
    this.#corrector = corrector;
    this.#onRead = onRead;
  }

  scanRanges(): ReadableRange[] {
    const ranges: ReadableRange[] = [];
    for (let from: number | undefined = 0; from !== undefined; this.#frameIndex++) {
      const range: ReadableRange = { from, to: from, frame: this.#frameIndex, isTorn: false };
      ranges.push(range);
      const fault = this.#extendRange(range);
      if (fault === undefined) break;
      if (fault === 'bad-magic') assertNotSkippable(this.#file, range.to);
      this.#countBadFrame();
      from = fault === 'undecodable' ? this.#acceptChecksumOnlyDamage(range) : undefined;
      if (from !== undefined) continue;
      from = this.#findNextValidFrame(range.to + 1);
      if (this.#correctFlippedBit(range, fault, from ?? this.#file.size)) {
        from = range.to;
        continue;
      }
      this.#classifyFault(range, fault, from === undefined);
      ranges.push(...this.#salvageFrame(range, from ?? this.#file.size));
    }
    return ranges;
  }

  /** Extends `range` to the end of the file, or returns the fault that ends it. */
  #extendRange(range: ReadableRange): FrameFault | 'undecodable' | undefined {
    while (range.to < this.#file.size) {
      // The frames after a bad one are walked again, so a batch is no longer than the range before it.
      const batchBytes = Math.min(BATCH_BYTES.max, Math.max(BATCH_BYTES.min, range.to - range.from));
      const ends: number[] = [];
      let fault: FrameFault | undefined;
      for (let offset = range.to; !fault && offset < Math.min(this.#file.size, range.to + batchBytes);) {
        const end = this.#walker.findFrameEnd(offset);
        if (typeof end === 'number') ends.push((offset = end));
        else fault = end;
      }
      const to = ends.at(-1) ?? range.to;
      // Finding a bad frame now is much cheaper than restarting the analysis when it reaches that frame.
      const shouldVerify = this.#verifiesAllFrames || fault !== undefined || this.#hasZeroRun(range.to, to);
      const badOffset = shouldVerify ? this.#findFirstBadFrame(range.to, to) : undefined;
      const validEnds = ends.filter((end) => badOffset === undefined || end <= badOffset);
      this.#frameIndex += validEnds.length;
      range.to = validEnds.at(-1) ?? range.to;
      if (badOffset !== undefined || fault) return badOffset === undefined ? fault : 'undecodable';
    }
    return undefined;
  }

  /** A zeroed sector is far longer than `ZERO_RUN`, so it has a whole run in some chunk. */
  #hasZeroRun(from: number, to: number): boolean {
    for (let offset = from; offset < to; offset += SEARCH_BYTES) {
      const chunk = readExactly(this.#file, this.#searchBuffer.subarray(0, to - offset), offset);
      if (chunk.includes(ZERO_RUN)) return true;
    }
    return false;
  }

  #classifyFault(range: ReadableRange, fault: FrameFault | 'undecodable', isLast: boolean): void {
    const offset = range.to;
    const setFault = (definition: FindingDefinition, overrides?: FindingDetails): void => {
      const effects =
        offset === 0 && fault !== 'torn' && ({ defectClass: 'unreadable-first-frame' } as const);
      const isUnreadable = definition === BAD_FRAME || definition === ZEROED_END;
      range.fault = {
        definition,
        isUnreadable,
        details: { place: { frame: this.#frameIndex, offset }, ...effects, ...overrides },
      };
    };
    const keepTornLines = (to: number): void => {
      if (this.#findFirstBadFrame(offset, to) === undefined) Object.assign(range, { to, isTorn: true });
    };
    const { size } = this.#file;
    const end = isLast ? findContentEnd(this.#file) : size;
    // DSH treats a frame that extends past the end of the file as a torn tail, and silently drops it.
    const noEffect = fault === 'torn' ? { defectClass: undefined } : undefined;

    if (end <= offset && fault !== 'torn') setFault(ZERO_TAIL);
    else if (
      size - end >= MIN_ZEROED_BYTES &&
      new FrameWalker({ ...this.#file, size: end }).findFrameEnd(offset) === 'torn'
    ) {
      setFault(ZEROED_END, noEffect);
      keepTornLines(end);
    } else if (isLast && fault === 'torn' && this.#findFirstBadFrame(offset, size) === undefined) {
      setFault(TORN_TAIL);
      Object.assign(range, { to: size, isTorn: true });
    } else {
      const detail = `frame ${this.#frameIndex} ${fault === 'undecodable' ? 'fails to decode or to verify' : FRAME_FAULT_MESSAGES[fault]}`;
      setFault(BAD_FRAME, { detail, ...noEffect });
    }
  }

  /** Returns the valid leading rows of the damaged frame after `range`, as a range that inherits its fault. */
  #salvageFrame(range: ReadableRange, to: number): ReadableRange[] {
    const { fault, to: from } = range;
    if (!fault?.isUnreadable || range.isTorn || from === 0) return [];
    const measureText = (hasPartialBlock: boolean): Salvage | undefined =>
      measureSalvage(this.#file, this.#readText({ from, to, salvagedBytes: Infinity, hasPartialBlock }));
    const streamed = measureText(false);
    const streamedBytes = streamed?.byteCount ?? 0;
    const partial = streamedBytes < MAX_PARTIAL_TEXT_BYTES ? measureText(true) : undefined;
    const hasPartialBlock = (partial?.byteCount ?? 0) > streamedBytes;
    const salvage = hasPartialBlock ? partial : streamed;
    if (!salvage) return [];
    delete range.fault;
    const details = {
      ...fault.details,
      loss: 'damaged-part',
      unverifiedRows: salvage.rowCount,
    } as const;
    return [
      {
        from,
        to,
        frame: this.#frameIndex,
        isTorn: false,
        salvagedBytes: salvage.byteCount,
        hasPartialBlock,
        fault: { ...fault, details },
      },
    ];
  }

  /** The magic bytes can occur by chance, so a frame counts only if it decodes. */
  #findNextValidFrame(from: number): number | undefined {
    let candidateCount = 0;
    return findNextFrame(
      this.#file,
      { from, to: this.#file.size },
      (start, end) => this.#findFirstBadFrame(start, end) === undefined,
      () => {
        // A further candidate means that the previous one was rejected.
        if (candidateCount++ > 0) this.#countBadFrame();
        return true;
      },
    );
  }

  /** Extends `range` by the next frame if only its checksum is damaged, and returns that frame's end offset. */
  #acceptChecksumOnlyDamage(range: ReadableRange): number | undefined {
    const offset = range.to;
    const end = this.#walker.findFrameEnd(offset) as number;
    const content = { from: offset, to: end - CHECKSUM_BYTES };
    if (this.#findFirstBadFrame(content.from, content.to) !== undefined) return undefined;
    if (!isOnlyChecksumDamaged(this.#file, end, this.#readText(content))) return undefined;
    this.#includeFrame(range, content.to, 'has a checksum mismatch, but its decoded content is valid');
    return end;
  }

  /** Extends `range` by the next frame if one flipped bit is its only fault. `limit` is where valid frames resume. */
  #correctFlippedBit(range: ReadableRange, fault: FrameFault | 'undecodable', limit: number): boolean {
    const from = range.to;
    const end = this.#walker.findFrameEnd(from);
    const isEndPlausible =
      typeof end === 'number' && end <= limit && this.#walker.findFrameEnd(end) !== 'bad-magic';
    const to = isEndPlausible ? end : limit;
    const frame = { from, to, searchesPayload: fault === 'undecodable' };
    const correction = this.#corrector?.findCorrection(this.#file, frame, () => this.#onRead?.(from));
    if (!correction) return false;
    range.correction = correction;
    // DSH treats a frame that extends past the end of the file as a torn tail, and opens the session.
    const overrides = fault === 'torn' && from > 0 ? { defectClass: undefined } : undefined;
    this.#includeFrame(range, to, 'has one flipped bit, which its checksum identifies', overrides);
    return true;
  }

  /** Extends `range` to `to` by a damaged frame whose text is known to be intact. */
  #includeFrame(range: ReadableRange, to: number, problem: string, overrides?: FindingDetails): void {
    const offset = range.to;
    const details = {
      place: { frame: this.#frameIndex, offset },
      detail: `frame ${this.#frameIndex} ${problem}`,
      ...(offset === 0 && ({ defectClass: 'unreadable-first-frame' } as const)),
      ...overrides,
    };
    Object.assign(range, { to, fault: { definition: BAD_FRAME, details, isUnreadable: false } });
  }

  #countBadFrame(): void {
    const { size } = this.#file;
    const { freeCount, bytesPerFrame, maxCount } = BAD_FRAME_LIMIT;
    const limit = Math.min(maxCount, freeCount + Math.floor(size / bytesPerFrame));
    if (++this.#badFrameCount <= limit) return;
    throw new LogError(
      'over-limit',
      `the log has more than ${limit} damaged frames, the limit for a file of ${size} bytes`,
    );
  }

  /** Applies the expansion limit to all reads of the scan together, since each damaged frame starts several. */
  *#readText(range: TextRange): Generator<Buffer> {
    for (const block of readRangeText({ file: this.#file, onRead: this.#onRead }, range)) {
      assertWithinExpansionLimit((this.#decodedBytes += block.length), this.#file.size);
      yield block;
    }
  }

  #findFirstBadFrame(from: number, to: number): number | undefined {
    try {
      const text = this.#readText({ from, to });
      while (!text.next().done);
      return undefined;
    } catch (error) {
      if (error instanceof BadFrameError) return error.offset;
      throw error;
    }
  }
}
