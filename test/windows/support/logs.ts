import { globSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTempHome } from '../../support/homes.ts';
import { type RichOptions, writeRichLog } from '../../support/rich-log.ts';

/** Writes a complete session with enough fragments for a vacuum. Default: v4. */
export const writeSession = (home: string, seed: number, options: RichOptions = {}) =>
  writeRichLog(home, seed, {
    version: 4,
    turns: 3,
    words: 120,
    fork: false,
    unfinished: false,
    cwd: 'C:\\项目 one',
    ...options,
  });

export function createHomeWithSession(options: RichOptions = {}) {
  const home = createTempHome();
  return { home, ...writeSession(home, 1, options) };
}

/** The files that exist only during an operation. */
export const listTransientFiles = (home: string) =>
  globSync(['**/*.{tmp,pending,dshv-held}', 'sessions/*/*/.dsh-vacuum/*.{tmp,pending}'], { cwd: home });

/** The test's own timeout limits the wait. */
export async function waitUntil(isDone: () => boolean, signal: AbortSignal) {
  while (!isDone()) await sleep(20, undefined, { signal });
}
