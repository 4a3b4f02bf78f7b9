import { randomBytes } from 'node:crypto';
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ByteWriter } from '../../../../core/base/bytes/byte-writer.ts';
import { assertZstdSupport, ZstdContext } from '../../../../core/base/bytes/zstd-context.ts';
import { appendContent, appendFrame, tryDecompress } from '../../../../core/base/bytes/zstd.ts';

test('appendFrame writes one checksummed frame for any content and sequence of parameters', () => {
  const contents = fc.oneof(fc.uint8Array(), fc.constantFrom(Buffer.alloc(0), randomBytes(300_000)));
  fc.assert(
    fc.property(contents, fc.constantFrom(-5, 1, 5, 9), (content, compressionLevel) => {
      const frame = new ByteWriter(1);
      appendFrame(frame, content, { compressionLevel });
      expect(frame.buffer[4]! & 0b100).toBe(0b100);
      expect(zstdDecompressSync(frame.getView()).equals(content)).toBe(true);
      const decoded = new ByteWriter(1);
      appendContent(decoded, frame.getView(), content.length);
      expect(decoded.getView().equals(content)).toBe(true);
    }),
    { seed: 1 },
  );
});

test('appendContent rejects content of another size', () => {
  const frame = zstdCompressSync('text');
  expect(() => appendContent(new ByteWriter(), frame, 5)).toThrow('decode to 4 bytes, expected 5');
  expect(() => appendContent(new ByteWriter(), frame, 3)).toThrow('more than 3 bytes, expected 3');
});

test('tryDecompress checks the input that follows a full output buffer', () => {
  const frame = zstdCompressSync('text');
  const decodeWith = (suffix: Buffer) =>
    String(tryDecompress(Buffer.alloc(4), Buffer.concat([frame, suffix])));
  expect(decodeWith(frame)).toBe('too-large');
  expect(decodeWith(frame.subarray(0, 2))).toBe('damaged');
  expect(decodeWith(Buffer.alloc(8))).toBe('damaged');
  expect(decodeWith(zstdCompressSync(''))).toBe('text');
});

test('the self-check rejects a decoder that accepts truncated frames', () => {
  expect(assertZstdSupport).not.toThrow();
  const { finish } = ZstdContext.prototype;
  const spy = vi.spyOn(ZstdContext.prototype, 'finish').mockImplementation(function (
    this: ZstdContext,
    input,
    output,
  ) {
    const isFrame = input[0] === 0x28;
    return isFrame ? this.write(input, output) : finish.call(this, input, output);
  });
  onTestFinished(() => spy.mockRestore());
  expect(assertZstdSupport).toThrow(
    `Node ${process.versions.node} failed its self-check: it accepts a truncated frame`,
  );
});
