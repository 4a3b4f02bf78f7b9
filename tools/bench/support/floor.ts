/** The time that a vacuum's zstd and SHA-256 calls alone would take, divided evenly between two cores. */
import { createHash } from 'node:crypto';
import { BufferLease } from '../../../core/base/bytes/buffer-lease.ts';
import { appendContent, appendFrame } from '../../../core/base/bytes/zstd.ts';
import { createTaskControl } from '../../../core/base/workers/control.ts';
import { readLineBlocks } from '../../../core/dsh/log/line-blocks.ts';
import { openLogFile } from '../../../core/dsh/log/log-file.ts';
import { readHeader } from '../../../core/dsh/log/read-header.ts';
import { shrinkLog } from '../../../core/engine/transform/shrink.ts';
import { chooseCompression } from '../../../core/engine/verification/compression.ts';
import { findLogs } from '../../../test/support/homes.ts';

const CORE_COUNT = 2;

function measureMs(work: () => void) {
  const started = performance.now();
  work();
  return performance.now() - started;
}

function measureLogMs(path: string) {
  using file = openLogFile({ file: path, encoding: 'zstd' });
  using lease = new BufferLease();
  const [frame, decoded] = [lease.acquireWriter(), lease.acquireWriter()];
  // The original text is hashed as it is read, and again as the undo record restores it.
  const hashes = [createHash('sha256'), createHash('sha256')];
  let ms = measureMs(() => {
    for (const block of readLineBlocks(file)) for (const hash of hashes) hash.update(block);
  });
  const headerLine = readHeader(file);
  for (const segment of shrinkLog(file, headerLine, true, createTaskControl())) {
    frame.length = decoded.length = 0;
    ms += measureMs(() => {
      appendFrame(frame, segment.text, chooseCompression(headerLine.header.version, segment));
      appendContent(decoded, frame.getView(), segment.text.length);
    });
  }
  return ms;
}

export const measureFloorMs = (home: string) =>
  findLogs(home).reduce((sum, path) => sum + measureLogMs(path), 0) / CORE_COUNT;
