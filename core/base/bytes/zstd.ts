import { constants } from 'node:zlib';
import type { ByteWriter } from './byte-writer.ts';
import { ZstdContext, ZstdError } from './zstd-context.ts';

export type CompressionParameters = Partial<
  Record<'compressionLevel' | 'minMatch' | 'hashLog' | 'windowLog', number>
>;

/** A context's parameters are fixed, and a vacuum alternates between four sets: three for logs, one for undo blocks. */
const MAX_CACHED_COMPRESSORS = 4;

/** By serialized parameters, least recently used first. */
const compressors = new Map<string, ZstdContext>();
const idleDecompressors: ZstdContext[] = [];
const overflowBuffer = Buffer.alloc(1);

function getCompressor(parameters: CompressionParameters): ZstdContext {
  const key = JSON.stringify(parameters);
  const compressor = compressors.get(key) ?? createCompressor(parameters);
  compressors.delete(key);
  compressors.set(key, compressor);
  for (const [oldestKey, oldest] of compressors) {
    if (compressors.size <= MAX_CACHED_COMPRESSORS) break;
    compressors.delete(oldestKey);
    oldest[Symbol.dispose]();
  }
  return compressor;
}

function createCompressor(parameters: CompressionParameters): ZstdContext {
  const entries = Object.entries(parameters).map(
    ([name, value]) => [constants[`ZSTD_c_${name as keyof CompressionParameters}`], value] as const,
  );
  return ZstdContext.createCompressor(Object.fromEntries(entries));
}

/** Borrows one of this thread's decompressors until it is disposed. Reusing one also reuses its window buffer. */
export class DecompressorLease {
  readonly context = idleDecompressors.pop() ?? ZstdContext.createDecompressor();

  [Symbol.dispose](): void {
    this.context.reset();
    idleDecompressors.push(this.context);
  }
}

/** Appends `content` to `output` as one checksummed frame. */
export function appendFrame(
  output: ByteWriter,
  content: Uint8Array,
  parameters: CompressionParameters,
): void {
  // Above `ZSTD_compressBound`, so that zstd compresses in one pass, without copying `content`.
  const maxFrameBytes = content.length + (content.length >>> 8) + 128;
  const destination = output.reserve(maxFrameBytes).subarray(output.length);
  const compressor = getCompressor(parameters);
  // Without a reset, Node writes no frame for empty `content`.
  compressor.reset();
  output.length += compressor.finish(content, destination).produced;
}

/** Returns the decoded size of whole `frames`, or undefined if it exceeds `output.length`. Throws `ZstdError`. */
function decompressFrames(output: Uint8Array, frames: Uint8Array): number | undefined {
  if (frames.length === 0) return 0;
  using lease = new DecompressorLease();
  const { consumed, produced } = lease.context.finish(frames, output);
  // With `output` full, zstd has checked neither for more content nor for truncation.
  const hasOverflow =
    produced === output.length &&
    lease.context.finish(frames.subarray(consumed), overflowBuffer).produced > 0;
  return hasOverflow ? undefined : produced;
}

/**
 * Decodes whole `frames` into `output` and returns the filled part of it. Returns `too-large` if the content
 * does not fit in `output`, and `damaged` for a zstd error.
 */
export function tryDecompress(output: Buffer, frames: Uint8Array): Buffer | 'too-large' | 'damaged' {
  try {
    const decodedSize = decompressFrames(output, frames);
    return decodedSize === undefined ? 'too-large' : output.subarray(0, decodedSize);
  } catch (error) {
    if (error instanceof ZstdError) return 'damaged';
    throw error;
  }
}

/** Appends the content of whole frames to `output`. Throws unless it is exactly `size` bytes. */
export function appendContent(output: ByteWriter, frames: Uint8Array, size: number): void {
  const destination = output.reserve(size).subarray(output.length, output.length + size);
  const decodedSize = decompressFrames(destination, frames);
  if (decodedSize !== size)
    throw new Error(`zstd frames decode to ${decodedSize ?? `more than ${size}`} bytes, expected ${size}`);
  output.length += size;
}
