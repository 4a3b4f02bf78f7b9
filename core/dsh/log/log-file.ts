import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Encoding } from '../format/versions.ts';
import { toFailure, LogError } from '../../base/errors/failure.ts';

/** Bytes that are read in place of those at `offset` in the file. */
export interface Patch {
  readonly offset: number;
  readonly bytes: Buffer;
}

/** A log open for reading. Its size is fixed at opening, so bytes that DSH appends later are not read. */
export interface LogFile {
  readonly fd: number;
  readonly size: number;
  readonly encoding: Encoding;
  readonly patches?: readonly Patch[];
}

export interface LogLocation {
  readonly patches?: readonly Patch[];
  readonly file: string;
  readonly encoding: Encoding;
}

/** Opens a log for `using`. Reads block the thread, so call this in a task. */
export function openLogFile({ file, encoding, patches }: LogLocation): LogFile & Disposable {
  try {
    const fd = openSync(file, 'r');
    return { fd, size: fstatSync(fd).size, encoding, patches, [Symbol.dispose]: () => closeSync(fd) };
  } catch (error) {
    const { reason, message } = toFailure(error);
    throw new LogError(reason, message, 'unreadable');
  }
}

/** Fills `destination` from `position` and returns it. */
export function readExactly(
  { fd, patches }: Pick<LogFile, 'fd' | 'patches'>,
  destination: Buffer,
  position: number,
): Buffer {
  for (let filled = 0; filled < destination.length;) {
    const count = readSync(fd, destination, filled, destination.length - filled, position + filled);
    if (count === 0)
      throw new LogError(
        'changed-meanwhile',
        `the file was truncated while it was being read: no data at offset ${position + filled}`,
      );
    filled += count;
  }
  for (const { offset, bytes } of patches ?? []) {
    if (offset < position + destination.length && position < offset + bytes.length)
      bytes.copy(destination, Math.max(0, offset - position), Math.max(0, position - offset));
  }
  return destination;
}
