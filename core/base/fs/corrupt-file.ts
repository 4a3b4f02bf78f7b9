import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { renameWithRetry, syncDirectory } from './durable.ts';
import { ignoreNotFound } from '../errors/system-errors.ts';

const CORRUPT_FILE_NAME_PATTERN = /^(.*)\.broken-(\d+)\.json$/;

/** Renames `name.json` to the next unused `name.broken-N.json`, and returns that path. */
export async function renameCorruptFile(path: string): Promise<string> {
  const target = getCorruptFilePath(path, (await findHighestNumber(path)) + 1);
  await renameWithRetry(path, target);
  await syncDirectory(dirname(path));
  return target;
}

export async function findLatestCorruptFile(path: string): Promise<string | undefined> {
  const number = await findHighestNumber(path);
  return number === 0 ? undefined : getCorruptFilePath(path, number);
}

function getCorruptFilePath(path: string, number: number): string {
  return join(dirname(path), `${basename(path, '.json')}.broken-${number}.json`);
}

async function findHighestNumber(path: string): Promise<number> {
  let highest = 0;
  for (const name of (await ignoreNotFound(readdir(dirname(path)))) ?? []) {
    const [, stem, number] = CORRUPT_FILE_NAME_PATTERN.exec(name) ?? [];
    if (stem === basename(path, '.json')) highest = Math.max(highest, Number(number));
  }
  return highest;
}
