import { LogError } from '../../../base/errors/failure.ts';
import { defineTask } from '../../../base/workers/task.ts';
import { assertKnownHeaderFields } from '../../../dsh/format/header.ts';
import { getCwdJson } from '../../../dsh/format/header-cwd.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import { openLogFile } from '../../../dsh/log/log-file.ts';
import { readHeader } from '../../../dsh/log/read-header.ts';
import { findSectorDamage } from '../../../engine/parity/sector-damage.ts';
import { getFrameKey } from './header-edit.ts';
import { type LogRewrite, rewriteLogFiles } from './rewrite-log-files.ts';

interface InspectInput {
  readonly log: LogEntry;
  readonly parityPath: string | undefined;
}

/** Returns the JSON text of the log's `cwd`. Fails if moving the log would lose what its parity can rebuild. */
export const inspectLog = defineTask(({ log, parityPath }: InspectInput): string | undefined => {
  using file = openLogFile(log);
  if (parityPath !== undefined && findSectorDamage(file, parityPath))
    throw new LogError(
      'needs-repair',
      `${log.path} has a bad sector that its parity can rebuild; run "repair" first`,
    );
  if (log.version < log.newestVersion) return undefined;
  const { header, line } = readHeader(file);
  assertKnownHeaderFields(header);
  return getCwdJson(line);
});

/** Returns the entries of `MoveRecord.headerFrames` for the replaced headers. */
export const rewriteLog = defineTask(async (job: LogRewrite): Promise<[string, string][]> => {
  const edits = await rewriteLogFiles(job);
  return edits
    .filter(({ source }) => source.encoding === 'zstd')
    .map(({ name, oldLine, oldBytes }) => [getFrameKey(name, oldLine), oldBytes.toString('base64')]);
});
