import { type Digest, Digester } from '../../base/bytes/digest.ts';
import { BufferLease } from '../../base/bytes/buffer-lease.ts';
import { MiB } from '../../base/bytes/limits.ts';
import { type LogLocation, openLogFile, readExactly } from './log-file.ts';
import { LogError } from '../../base/errors/failure.ts';
import { type TaskControl, throwIfStopped } from '../../base/workers/control.ts';
import { VerifiedFileWriter } from './verified-file-writer.ts';

/** Copies `source` to `target` and returns the digest of the bytes read back. Without `target`, only computes the digest. */
export function copyFileVerified(
  source: LogLocation,
  target: string | undefined,
  control: TaskControl,
): Digest {
  using lease = new BufferLease();
  using file = openLogFile(source);
  using writer = new VerifiedFileWriter(target);
  const [buffer, readBackBuffer] = [lease.acquireWriter().buffer, lease.acquireWriter()];
  const digester = new Digester();
  for (let offset = 0; offset < file.size; offset += MiB) {
    throwIfStopped(control);
    const chunk = readExactly(file, buffer.subarray(0, Math.min(MiB, file.size - offset)), offset);
    if (!writer.write(chunk, readBackBuffer).equals(chunk))
      throw new LogError(
        'proof-failed',
        `the copy of ${source.file} reads back differently at offset ${offset}`,
      );
    digester.update(chunk);
  }
  return digester.digest();
}
