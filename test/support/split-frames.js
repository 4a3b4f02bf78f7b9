// Plain JavaScript, because the benchmark's baseline imports it and must not pay for type stripping.

/** Returns the end offset of the frame at `start` (RFC 8878). */
function findFrameEnd(file, start) {
  const descriptor = file[start + 4];
  const singleSegment = Boolean(descriptor & 0x20);
  const windowBytes = singleSegment ? 0 : 1;
  const dictionaryBytes = [0, 1, 2, 4][descriptor & 3];
  const contentSizeBytes = [singleSegment ? 1 : 0, 2, 4, 8][descriptor >> 6];
  const checksumBytes = descriptor & 4 ? 4 : 0;

  let offset = start + 5 + windowBytes + dictionaryBytes + contentSizeBytes;
  for (;;) {
    const block = file.readUIntLE(offset, 3);
    const repeatsOneByte = (block & 6) === 2;
    offset += 3 + (repeatsOneByte ? 1 : block >> 3);
    if (block & 1) return offset + checksumBytes;
  }
}

/** The frames of a well-formed zstd file. */
export function splitFrames(file) {
  const frames = [];
  for (let start = 0; start < file.length; start += frames.at(-1).length) {
    frames.push(file.subarray(start, findFrameEnd(file, start)));
  }
  return frames;
}
