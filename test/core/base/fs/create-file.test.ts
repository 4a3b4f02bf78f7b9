import { chownSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { link, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { createFileAtomically, FileExistsError } from '../../../../core/base/fs/durable.ts';
import { createTempDirectory } from '../../../support/homes.ts';

vi.mock('node:fs/promises', async (importOriginal) => {
  const original = await importOriginal<typeof import('node:fs/promises')>();
  return { ...original, link: vi.fn(original.link), rename: vi.fn(original.rename) };
});

const createSystemError = (code: string) => Object.assign(new Error(code), { code });
const writeContent = (path: string) => writeFile(path, 'new');

describe.each([true, false])('createFileAtomically (hard links: %s)', (hasHardLinks) => {
  let path: string;
  beforeEach(() => {
    path = join(createTempDirectory(), 'out');
    vi.resetAllMocks();
    if (!hasHardLinks) vi.mocked(link).mockRejectedValue(createSystemError('EPERM'));
  });

  it('creates the file and leaves no temporary file', async () => {
    await createFileAtomically(path, { overwrite: false }, writeContent);
    expect(link).toHaveBeenCalledOnce();
    expect([readFileSync(path, 'utf8'), readdirSync(dirname(path))]).toEqual(['new', ['out']]);
  });

  it('replaces a file created during the write only with overwrite', async () => {
    const writeWithConflict = (temporaryPath: string) => {
      writeFileSync(path, 'existing');
      return writeContent(temporaryPath);
    };
    await expect(createFileAtomically(path, { overwrite: false }, writeWithConflict)).rejects.toThrow(
      FileExistsError,
    );
    expect([readFileSync(path, 'utf8'), readdirSync(dirname(path))]).toEqual(['existing', ['out']]);
    await createFileAtomically(path, { overwrite: true }, writeWithConflict);
    expect(readFileSync(path, 'utf8')).toBe('new');
  });

  it('leaves no file when publishing fails', async () => {
    vi.mocked(rename).mockRejectedValue(createSystemError('EIO'));
    await expect(createFileAtomically(path, { overwrite: hasHardLinks }, writeContent)).rejects.toThrow(
      'EIO',
    );
    expect(readdirSync(dirname(path))).toEqual([]);
  });

  it('retries the rename after a sharing violation, calling beforeRename before each attempt', async () => {
    vi.mocked(rename).mockRejectedValueOnce(createSystemError('EBUSY'));
    const beforeRename = vi.fn();
    await createFileAtomically(path, { overwrite: true, beforeRename }, writeContent);
    expect(beforeRename).toHaveBeenCalledTimes(2);
    expect(readFileSync(path, 'utf8')).toBe('new');
  });

  it.runIf(process.getuid?.() === 0)("gives the file its directory's owner", async () => {
    chownSync(dirname(path), 1234, 1234);
    await createFileAtomically(path, { overwrite: false }, writeContent);
    expect(statSync(path)).toMatchObject({ uid: 1234, gid: 1234 });
  });
});
