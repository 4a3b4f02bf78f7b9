import { lstat, open, realpath } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { createFileAtomically, FileExistsError } from '../../base/fs/durable.ts';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { hashPrefix } from '../../base/fs/link-or-copy.ts';
import { assertOutsideDsh } from '../../dsh/home/directory-checks.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import type { Encoding } from '../../dsh/format/versions.ts';
import { getOriginalPath } from '../../store/history/entries.ts';
import { FRAME_MAGIC } from '../../dsh/log/frames.ts';
import { UsageError } from '../../base/errors/failure.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { createFileResult } from '../../store/run-log/results.ts';
import type { Run } from '../../transaction/guard/run.ts';
import type { RestorePlan } from './plan.ts';
import { runTask } from './tasks.ts';

/** `restore --to`: writes what the log was before `plan`'s changes to a new file. The home is only read. */
export async function writeOriginal(
  run: Run,
  log: LogEntry,
  plan: RestorePlan,
  to: string,
): Promise<FileResult> {
  const destination = resolve(to);
  await assertDestinationAvailable(run.context.home, destination);
  try {
    await createFileAtomically(destination, { overwrite: false }, async (target) => {
      const input = { log, target, control: run.createTaskControl(log) };
      if (plan.kind === 'vacuums') {
        const newest = plan.steps[0]?.operation.fileAfter;
        const isPrefixIntact = newest && (await hashPrefix(log.file, newest.bytes)) === newest.sha256;
        const encoding = getEncodingFromExtension(destination) ?? log.encoding;
        await runTask('writeOriginal', {
          ...input,
          records: plan.steps,
          encoding,
          to: isPrefixIntact ? newest.bytes : undefined,
        });
      } else {
        const source = plan.kind === 'repair' ? getOriginalPath(plan.step) : plan.source;
        assertEncodingMatches(destination, (await detectEncoding(source)) ?? log.encoding);
        await runTask('copyToDestination', { ...input, source });
      }
    });
  } catch (error) {
    throw error instanceof FileExistsError ? new UsageError(error.message) : error;
  }
  return createFileResult(log, {
    status: 'restored',
    message: `the original is in ${destination}; the log is unchanged`,
  });
}

function getEncodingFromExtension(path: string): Encoding | undefined {
  if (/\.zstd?$/.test(path)) return 'zstd';
  return path.endsWith('.jsonl') ? 'plain' : undefined;
}

/** By content, since a repair may have changed the log's encoding. Undefined if the first bytes are damaged. */
async function detectEncoding(path: string): Promise<Encoding | undefined> {
  await using file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0);
  if (buffer.readUInt32LE() === FRAME_MAGIC) return 'zstd';
  return /^\ufeff?\{/.test(buffer.toString()) ? 'plain' : undefined;
}

/** A stored original may be too damaged to decode, so it is copied byte for byte and never converted. */
function assertEncodingMatches(destination: string, encoding: Encoding): void {
  if ((getEncodingFromExtension(destination) ?? encoding) === encoding) return;
  const [description, extension] =
    encoding === 'zstd' ? ['zstd-compressed', '.jsonl.zstd'] : ['plain text', '.jsonl'];
  throw new UsageError(
    `The original is ${description} and is copied byte for byte, so --to needs a name ending in ${extension}, not ${destination}.`,
  );
}

async function assertDestinationAvailable(home: string, destination: string): Promise<void> {
  if (await ignoreNotFound(lstat(destination))) throw new UsageError(`${destination} already exists.`);
  const directory = await ignoreNotFound(realpath(dirname(destination)));
  if (directory === undefined) throw new UsageError(`Directory ${dirname(destination)} does not exist.`);
  await assertOutsideDsh(home, directory);
}
