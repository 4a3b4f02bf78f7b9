import { chmod, chown, open, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { createFileAtomically, syncDirectory } from '../../base/fs/durable.ts';

/** Creates a private file from `chunks` and flushes it. Each chunk is written before the next is requested. */
export async function writeNewFile(
  path: string,
  chunks: Iterable<Buffer> | AsyncIterable<Buffer>,
): Promise<void> {
  await using file = await open(path, 'wx', 0o600);
  for await (const chunk of chunks) await file.writeFile(chunk);
  await file.sync();
}

/** Atomically replaces an existing file under `storages/`, preserving its mode and owner. DSH must be stopped. */
export async function replaceStorageFile(
  path: string,
  content: string | AsyncIterable<Buffer>,
): Promise<void> {
  const { mode, uid, gid } = await stat(path);
  await createFileAtomically(path, { overwrite: true, skipOwnerAndSync: true }, async (temporaryPath) => {
    await writeNewFile(temporaryPath, typeof content === 'string' ? [Buffer.from(content)] : content);
    const created = await stat(temporaryPath);
    // Only root may change the owner. Otherwise the writer owns the file, as after DSH's own rewrite.
    if (created.uid !== uid || created.gid !== gid)
      await chown(temporaryPath, uid, gid).catch(() => undefined);
    if (created.mode !== mode) await chmod(temporaryPath, mode);
  });
  await syncDirectory(dirname(path));
}
