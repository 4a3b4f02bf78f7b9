/** Sessions whose undo data release 0.1.0 stored in `dsh-vacuum/history/`. */
import { cpSync, globSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { backdateFile } from '../support/log-file.ts';

const FIXTURE_DIRECTORY = join(import.meta.dirname, '../fixtures/history/0.1.0');

export const FORMAT_1_SAMPLES: { sample: string; path: string }[] = JSON.parse(
  readFileSync(join(FIXTURE_DIRECTORY, 'expected.json'), 'utf8'),
);

/** Copies the log and the history files of `sample` into `home`, and returns the session's id. */
export function copyFormat1Session(home: string, sample: string) {
  const { path } = FORMAT_1_SAMPLES.find((candidate) => candidate.sample === sample)!;
  const sessionId = basename(dirname(path));
  const source = join(FIXTURE_DIRECTORY, 'home');
  for (const file of globSync([path, `dsh-vacuum/history/${sessionId}.*`], { cwd: source }))
    cpSync(join(source, file), join(home, file));
  backdateFile(join(home, path));
  return sessionId;
}
