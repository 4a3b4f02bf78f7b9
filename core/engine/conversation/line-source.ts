import { NEWLINE } from '../../base/bytes/ascii.ts';
import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { MAX_LINE_BYTES } from '../../base/bytes/limits.ts';
import { assertWithinExpansionLimit, LINE_LIMIT_MESSAGE } from '../../dsh/log/limit-checks.ts';
import type { IndexedLog } from './frame-index.ts';
import { createDamageRow, decodeSpan } from './span-text.ts';

/** Complete lines, valid until the next block is read. Only the log's last line can lack its newline. */
export interface LineBlock {
  readonly bytes: Buffer;
  /** The span in which the lines end. */
  readonly span: number;
  /** Offset of `bytes` in that span's decoded text. Negative for a line that starts in an earlier span. */
  readonly offset: number;
}

const LONG_LINE_DAMAGE_ROW = createDamageRow(`A row is ${LINE_LIMIT_MESSAGE}.`);

/** Reads from `firstSpan` to the end of the log. If `firstSpan > 0`, skips the first line, which may be partial. */
export function* readLinesFrom(
  log: IndexedLog,
  firstSpan: number,
  decode = decodeSpan,
): Generator<LineBlock, void> {
  const partialLine = new PartialLine();
  let isSkippingFirstLine = firstSpan > 0;
  let decodedBytes = 0;
  let offset = 0;
  for (let span = firstSpan; span < log.spans.length; span++) {
    const storedBytes = (log.spans[span + 1] ?? log.size) - (log.spans[firstSpan] ?? 0);
    offset = 0;
    for (const chunk of decode(log, span)) {
      log.throwIfCancelled?.();
      assertWithinExpansionLimit((decodedBytes += chunk.length), storedBytes);
      const start = isSkippingFirstLine || partialLine.length > 0 ? chunk.indexOf(NEWLINE) + 1 : 0;
      const end = chunk.lastIndexOf(NEWLINE) + 1;
      if (start > 0) {
        const line = partialLine.completeWith(chunk.subarray(0, start));
        if (!isSkippingFirstLine) yield { bytes: line, span, offset: offset + start - line.length };
        isSkippingFirstLine = false;
      }
      if (end > start) yield { bytes: chunk.subarray(start, end), span, offset: offset + start };
      partialLine.append(chunk.subarray(end));
      offset += chunk.length;
    }
  }
  if (isSkippingFirstLine || partialLine.length === 0) return;
  const line = partialLine.completeWith(Buffer.alloc(0));
  yield { bytes: line, span: log.spans.length - 1, offset: offset - line.length };
}

/** Accumulates a line that continues across decoded chunks. */
class PartialLine {
  readonly #text = new ByteWriter();
  length = 0;

  append(bytes: Buffer): void {
    this.length += bytes.length;
    if (this.length <= MAX_LINE_BYTES) this.#text.writeBytes(bytes);
  }

  completeWith(bytes: Buffer): Buffer {
    this.append(bytes);
    const line = this.length > MAX_LINE_BYTES ? LONG_LINE_DAMAGE_ROW : this.#text.getView();
    this.length = this.#text.length = 0;
    return line;
  }
}
