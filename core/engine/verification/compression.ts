import type { CompressionParameters } from '../../base/bytes/zstd.ts';
import { getFormat } from '../../dsh/format/versions.ts';
import type { Segment } from '../transform/shrink.ts';

/** On real logs, these take 20%, 50% and 65% of the time of level 9, for 12%, 6% and 2% more output. */
export const FAST_COMPRESSION: CompressionParameters = { compressionLevel: 3, windowLog: 22 };
const MEDIUM_COMPRESSION: CompressionParameters = { compressionLevel: 5, minMatch: 6 };
const THOROUGH_COMPRESSION: CompressionParameters = { compressionLevel: 6 };

/** Undo bytes per byte of text. A frame that is mostly streamed replies has about 0.04. */
const MIN_FRAGMENT_HEAVY_RATIO = 0.015;

/** A small log's saving is close to the cost of its parity, and its time is mostly that of the swap. */
const SMALL_FRAME_BYTES = 256 * 1024;

/** The more of a frame's saving depends on the level, the higher the level. */
export function chooseCompression(version: number, { text, undo }: Segment): CompressionParameters {
  if (text.length < SMALL_FRAME_BYTES) return THOROUGH_COMPRESSION;
  if (getFormat(version).fragments === 'streams') return FAST_COMPRESSION;
  return undo.length >= MIN_FRAGMENT_HEAVY_RATIO * text.length ? FAST_COMPRESSION : MEDIUM_COMPRESSION;
}
