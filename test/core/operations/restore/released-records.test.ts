import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backdateLogs, copyHome } from '../../../support/homes.ts';
import { readText } from '../../../support/log-file.ts';
import { restoreHome, listStatuses, vacuumHome } from '../../../support/operations.ts';

/** One directory per release, written by that release. Never regenerate an existing one. */
const FIXTURES = join(import.meta.dirname, '../../../fixtures/history');

const computeSha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

test.each(readdirSync(FIXTURES))('what release %s stored still restores', async (release) => {
  const home = copyHome(join(FIXTURES, release, 'home'));
  const samples = JSON.parse(readFileSync(join(FIXTURES, release, 'expected.json'), 'utf8'));
  const { totals } = await restoreHome(home, { paths: samples.map(({ path }) => path) });
  expect(totals).toMatchObject({ changed: samples.length - 1, failed: 0 });

  for (const { sample, path, textSha256, fileSha256 } of samples) {
    const restored = fileSha256 ? readFileSync(join(home, path)) : readText(join(home, path));
    expect([sample, computeSha256(restored)]).toEqual([sample, fileSha256 ?? textSha256]);
  }
  backdateLogs(home);
  expect(new Set(listStatuses(await vacuumHome(home)))).toEqual(new Set(['skipped-restored']));
});
