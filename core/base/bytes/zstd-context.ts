/**
 * Synchronous streaming zstd into the caller's buffers. The public API of `node:zlib` streams only asynchronously and
 * allocates its output, so this module calls the undocumented native handle behind it, as `zstdDecompressSync` does.
 * No other module uses that handle, and `assertZstdSupport` checks its behavior when this module loads.
 */
import { constants, createZstdCompress, createZstdDecompress, type ZstdOptions } from 'node:zlib';
import { getErrorMessage } from '../errors/system-errors.ts';
import { MAX_WINDOW_LOG } from './limits.ts';

interface NativeHandle {
  onerror: (message: string) => void;
  writeSync(
    flush: number,
    input: Uint8Array,
    inputOffset: number,
    inputLength: number,
    output: Uint8Array,
    outputOffset: number,
    outputLength: number,
  ): void;
}

interface NativeStream {
  readonly _handle: NativeHandle;
  /** After a successful write: the unused output bytes, then the unconsumed input bytes. */
  readonly _writeState: Uint32Array;
  reset(): void;
  close(): void;
}

export class ZstdError extends Error {}

export interface ZstdStep {
  readonly consumed: number;
  readonly produced: number;
}

export class ZstdContext {
  readonly #stream: NativeStream;
  #errorMessage: string | undefined;

  /** `params` maps `ZSTD_c_*` constants to values. Every frame has a checksum. */
  static createCompressor(params: Record<number, number>): ZstdContext {
    return new ZstdContext(createZstdCompress({ params: { ...params, [constants.ZSTD_c_checksumFlag]: 1 } }));
  }

  /** Decodes concatenated frames. Without `rejectGarbageAfterEnd`, Node ignores all input after a bad magic number. */
  static createDecompressor(): ZstdContext {
    const options = {
      params: { [constants.ZSTD_d_windowLogMax]: MAX_WINDOW_LOG },
      rejectGarbageAfterEnd: true,
    };
    return new ZstdContext(createZstdDecompress(options as ZstdOptions));
  }

  private constructor(stream: unknown) {
    this.#stream = stream as NativeStream;
    // The default handler destroys the stream, which would cost a new context for each damaged frame.
    this.#stream._handle.onerror = (message) => (this.#errorMessage = message);
  }

  /** Runs until `input` is consumed or `output` is full. After a `ZstdError`, `output` is unspecified: call `reset`. */
  write(input: Uint8Array, output: Uint8Array): ZstdStep {
    return this.#writeSync(constants.ZSTD_e_continue, input, output);
  }

  /** Like `write`, but a compressor ends its frame, and a decompressor throws if `input` ends inside a frame. */
  finish(input: Uint8Array, output: Uint8Array): ZstdStep {
    return this.#writeSync(constants.ZSTD_e_end, input, output);
  }

  /** Discards the current frame and any error. */
  reset(): void {
    this.#stream.reset();
  }

  [Symbol.dispose](): void {
    this.#stream.close();
  }

  #writeSync(flush: number, input: Uint8Array, output: Uint8Array): ZstdStep {
    this.#stream._handle.writeSync(flush, input, 0, input.length, output, 0, output.length);
    const message = this.#errorMessage;
    this.#errorMessage = undefined;
    if (message !== undefined) throw new ZstdError(message);
    const state = this.#stream._writeState;
    return { consumed: input.length - (state[1] as number), produced: output.length - (state[0] as number) };
  }
}

/** Throws if this Node's zstd differs from `ZstdContext`'s contract, because an intact log would then appear damaged. */
export function assertZstdSupport(): void {
  try {
    checkContract();
  } catch (error) {
    throw new Error(
      `The zstd of Node ${process.versions.node} failed its self-check: ${getErrorMessage(error)}. ` +
        'Use the latest release of Node 26.',
      { cause: error },
    );
  }
}

function checkContract(): void {
  using compressor = ZstdContext.createCompressor({});
  using decompressor = ZstdContext.createDecompressor();
  const output = Buffer.alloc(256);
  const encodeText = (text: string): Buffer => {
    compressor.reset();
    return Buffer.from(output.subarray(0, compressor.finish(Buffer.from(text), output).produced));
  };
  const decodeFrames = (...frames: Uint8Array[]): string | undefined => {
    decompressor.reset();
    try {
      return output.toString('utf8', 0, decompressor.finish(Buffer.concat(frames), output).produced);
    } catch (error) {
      if (error instanceof ZstdError) return undefined;
      throw error;
    }
  };

  const frame = encodeText('text');
  const invalidInputs = {
    'a truncated frame': frame.subarray(0, -1),
    'a truncated magic number': frame.subarray(0, 2),
    'a wrong checksum': frame.with(-1, ~(frame.at(-1) as number)),
    'bytes that are not a frame': Buffer.alloc(8),
  };
  for (const [name, input] of Object.entries(invalidInputs)) {
    if (decodeFrames(frame, input) !== undefined) throw new Error(`it accepts ${name}`);
  }
  if (decodeFrames(frame, frame) !== 'texttext') throw new Error('it does not decode concatenated frames');
  if (decodeFrames(encodeText('')) !== '') throw new Error('it does not encode an empty frame');
}

assertZstdSupport();
