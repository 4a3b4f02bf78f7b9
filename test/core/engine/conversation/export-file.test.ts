import {
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { exportToFile, type ExportTarget } from '../../../../core/engine/conversation/export-file.ts';
import { openSessionLog } from '../../../../core/engine/conversation/open-log.ts';
import { exportToString } from './support.ts';
import { createLog, createUserRow } from './rows.ts';
import { snapshotTree, createTempDirectory } from '../../../support/homes.ts';

const log = createLog([createUserRow('hello \x9b2J \u202e')]);
async function exportJsonLines(file: string, options: Partial<ExportTarget> = {}, onChunk?: () => void) {
  using openLog = openSessionLog(log, onChunk);
  return await exportToFile(openLog, { format: 'jsonl', file, ...options });
}

describe('export to a file', () => {
  it('writes a private file of JSON that is safe to print', async () => {
    const file = join(createTempDirectory(), 'out.jsonl');
    expect(await exportJsonLines(file)).toEqual({ messages: 1, damaged: 0 });
    expect(readFileSync(file, 'utf8')).toMatch(/^[ -~]+\n$/);
    expect(JSON.parse(readFileSync(file, 'utf8')).blocks[0].text).toBe('hello \x9b2J \u202e');
    if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  it('overwrites only with the overwrite option', async () => {
    const file = join(createTempDirectory(), 'out.jsonl');
    writeFileSync(file, 'mine');
    await expect(exportJsonLines(file)).rejects.toThrow('already exists');
    expect(readFileSync(file, 'utf8')).toBe('mine');
    await exportJsonLines(file, { overwrite: true });
    expect(readFileSync(file, 'utf8')).toBe(await exportToString(log, 'jsonl'));
  });

  it('does not overwrite a file created during the export', async () => {
    const file = join(createTempDirectory(), 'out.jsonl');
    await expect(exportJsonLines(file, {}, () => writeFileSync(file, 'mine'))).rejects.toThrow(
      'already exists',
    );
    expect(readFileSync(file, 'utf8')).toBe('mine');
    expect(readdirSync(dirname(file))).toEqual(['out.jsonl']);
  });

  it('keeps the old file and leaves no temporary file on failure', async () => {
    const file = join(createTempDirectory(), 'out.jsonl');
    writeFileSync(file, 'mine');
    const before = snapshotTree(dirname(file));
    await expect(exportJsonLines(file, { overwrite: true }, () => expect.fail('stopped'))).rejects.toThrow(
      'stopped',
    );
    expect(snapshotTree(dirname(file))).toEqual(before);
  });

  it('never writes to the log or undo directories, even through a link', async () => {
    const outside = createTempDirectory();
    const otherHome = createLog([createUserRow('other')]);
    mkdirSync(join(log.home, 'dsh-vacuum'), { recursive: true });
    symlinkSync(dirname(log.file), join(outside, 'directory-link'));
    symlinkSync(log.file, join(outside, 'link'));
    linkSync(log.file, join(outside, 'hard-link'));
    const before = snapshotTree(log.home);
    for (const file of [
      log.file,
      join(log.home, 'sessions', 'out.jsonl'),
      join(log.home, 'dsh-vacuum', 'out.jsonl'),
      join(outside, 'directory-link', 'out.jsonl'),
      otherHome.file,
    ]) {
      await expect(exportJsonLines(file, { overwrite: true })).rejects.toThrow(
        'Choose a directory other than',
      );
    }
    await expect(exportJsonLines(join(outside, 'link'), { overwrite: true })).rejects.toThrow(
      'not a regular file',
    );
    await exportJsonLines(join(outside, 'hard-link'), { overwrite: true });
    expect(snapshotTree(log.home)).toEqual(before);
  });

  it('reports the path of a missing output directory', async () => {
    await expect(exportJsonLines(join(createTempDirectory(), 'nowhere', 'out.md'))).rejects.toThrow(
      /nowhere does not exist/,
    );
  });
});
