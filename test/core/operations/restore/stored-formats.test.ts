import { hash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backdateLogs, copyHome, findLogs } from '../../../support/homes.ts';
import { readText } from '../../../support/log-file.ts';
import { assertStatuses, restoreHome } from '../../../support/operations.ts';

/** Each hash is of the text that the fixture's logs would have if they had never been vacuumed. */
test.each([
  // A v4 log after a full vacuum, three more turns and an incremental vacuum.
  [2, '18786688b692463c993a1c2a9d1f1c928892d41d71dcd628d1308204c4275393'],
  // A v0 and a v4 log, with every kind of length code and gap code.
  [3, 'a286271ce19bf2dff893eda8f6dc84ba908b588c279afe60669e938548fbf74f'],
])('a stored undo record of format %i is restored', async (format, expectedSha256) => {
  const home = copyHome(join(import.meta.dirname, `../../../fixtures/undo-format-${format}`));
  backdateLogs(home);
  const records = globSync(join(home, 'sessions/*/*/.dsh-vacuum/*.vacuum.undo'));
  expect(records.map((path) => readFileSync(path).at(-9))).toContain(format);
  assertStatuses(await restoreHome(home), 'restored');
  expect(hash('sha256', findLogs(home).map(readText).join(''))).toBe(expectedSha256);
});
