import { lstat, mkdir, open, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { createFileAtomically, FileExistsError } from '../../base/fs/durable.ts';
import { getErrorCode, ignoreNotFound } from '../../base/errors/system-errors.ts';
import { assertOutsideDsh } from '../../dsh/home/directory-checks.ts';
import { toFileStem } from './file-stem.ts';
import { readSessionHeaderOnce } from './summary.ts';
import type { OpenLog } from './open-log.ts';
import type { ExportFormat, ExportResult } from './types.ts';
import { UsageError } from '../../base/errors/failure.ts';
import { exportLog } from './export-log.ts';

class ExportExistsError extends UsageError {
  constructor(file: string) {
    super(`${file} already exists. Add --force to replace it.`);
  }
}

export interface ExportTarget {
  readonly format: ExportFormat;
  readonly file: string;
  readonly overwrite?: boolean;
}

/** Creates `target.file` atomically, with mode 0600 like the log. */
export async function exportToFile(log: OpenLog, target: ExportTarget): Promise<ExportResult> {
  const file = await resolveOutputPath(log.home, target);
  try {
    return await createFileAtomically(
      file,
      { overwrite: target.overwrite ?? false },
      async (temporaryPath) => {
        await using handle = await open(temporaryPath, 'wx', 0o600);
        return await exportLog(log, target.format, (text) => handle.appendFile(text));
      },
    );
  } catch (error) {
    throw error instanceof FileExistsError ? new ExportExistsError(file) : error;
  }
}

/** Names the file after the session's title or else its id, adding " (2)", " (3)" and so on if that name exists. */
export async function exportToDirectory(
  log: OpenLog,
  { format, directory }: { readonly format: ExportFormat; readonly directory: string },
): Promise<ExportResult & { readonly path: string }> {
  await assertOutsideDsh(log.home, resolve(directory));
  await createOutputDirectory(directory);
  const { title = '' } = await readSessionHeaderOnce(log);
  const name = toFileStem(title) || toFileStem(log.id) || 'session';
  for (let copyNumber = 1; ; copyNumber++) {
    const file = join(directory, `${name}${copyNumber > 1 ? ` (${copyNumber})` : ''}.${format}`);
    try {
      return { ...(await exportToFile(log, { format, file })), path: file };
    } catch (error) {
      if (!(error instanceof ExportExistsError)) throw error;
    }
  }
}

async function createOutputDirectory(directory: string): Promise<void> {
  try {
    await mkdir(directory, { recursive: true });
  } catch (error) {
    if (!['EEXIST', 'ENOTDIR'].includes(getErrorCode(error) ?? '')) throw error;
    throw new UsageError(`The output directory ${directory} cannot be created: a file is in its path.`);
  }
}

async function resolveOutputPath(home: string, { file, overwrite }: ExportTarget): Promise<string> {
  const directory = await ignoreNotFound(realpath(dirname(file)));
  if (directory === undefined) throw new UsageError(`Output directory ${dirname(file)} does not exist.`);
  await assertOutsideDsh(home, directory);
  const path = join(directory, basename(file));
  const existing = await ignoreNotFound(lstat(path));
  if (existing && !overwrite) throw new ExportExistsError(file);
  if (existing && !existing.isFile()) throw new UsageError(`${file} is not a regular file.`);
  return path;
}
