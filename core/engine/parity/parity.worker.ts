import { ByteWriter } from '../../base/bytes/byte-writer.ts';
import { type Digest, Digester, areDigestsEqual } from '../../base/bytes/digest.ts';
import { LogError } from '../../base/errors/failure.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { forEachStoredFrame } from '../../dsh/log/frames.ts';
import { openLogFile } from '../../dsh/log/log-file.ts';
import { VerifiedFileWriter } from '../../dsh/log/verified-file-writer.ts';
import { defineTask } from '../../base/workers/task.ts';
import { ParityWriter } from './parity-writer.ts';

interface ParityInput {
  readonly log: LogEntry;
  /** The first bytes of the log, as an earlier operation wrote them. */
  readonly covered: Digest;
  readonly target: string;
}

/** Writes parity for bytes that are already on disk. Fails with `log-differs` if they no longer match `covered`. */
export const writeParity = defineTask(({ log, covered, target }: ParityInput): void => {
  using file = openLogFile(log);
  using fileWriter = new VerifiedFileWriter(target);
  const size = Math.min(file.size, covered.bytes);
  const [writer, digester] = [new ParityWriter(fileWriter), new Digester()];
  forEachStoredFrame({ ...file, size }, new ByteWriter(), (frame) => {
    digester.update(frame);
    writer.addFrame(frame);
  });
  writer.finish(covered);
  if (!areDigestsEqual(digester.digest(), covered))
    throw new LogError(
      'log-differs',
      `the first ${covered.bytes} bytes of ${log.path} no longer have SHA-256 ${covered.sha256}`,
    );
});
