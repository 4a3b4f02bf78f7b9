import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const listPathCandidates = (name: string) =>
  (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name));

export const chromiumPath =
  process.env.CHROME_PATH ||
  ['chromium', 'chromium-browser', 'google-chrome'].flatMap(listPathCandidates).find(existsSync);

/** For `describe.skipIf`. In CI a missing browser is a failure, so nothing is skipped there. */
export const isChromiumMissing = !chromiumPath && !process.env.CI;
