import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import {
  findReleaseId,
  getEffects,
  listReadingReleases,
  RELEASES,
} from '../../../../core/dsh/releases/index.ts';

test('RELEASES lists every release file once, oldest first', () => {
  const cwd = join(import.meta.dirname, '../../../../core/dsh/releases');
  const ids = globSync('*.ts', { cwd, exclude: ['index.ts', 'release.ts'] }).map((name) =>
    basename(name, '.ts'),
  );
  expect(RELEASES.map(({ id }) => id)).toEqual(ids.sort(new Intl.Collator('en', { numeric: true }).compare));
});

test('getEffects omits a release that tolerates the defect class', () => {
  expect(getEffects('version-mismatch')).toMatchObject({ '0.1.0': 'hides', '0.1.5': 'breaks-list' });
  expect(getEffects('range-citations')).toStrictEqual({ '0.1.0': 'refuses' });
  expect(getEffects(undefined)).toStrictEqual({});
});

test.each([
  [0, 0, ['0.1.0', '0.1.5', '0.3', '0.4']],
  [0, 3, ['0.1.0']],
  [2, 3, []],
  [3, 3, ['0.1.5', '0.3', '0.4']],
  [4, 4, ['0.3', '0.4']],
])('a v%i log whose newest generation is v%i is read by %j', (version, newestVersion, expectedIds) => {
  expect(listReadingReleases(version, newestVersion).map(({ id }) => id)).toEqual(expectedIds);
});

test.each([
  ['0.4', '0.4'],
  ['0.4.x', '0.4'],
  ['0.4.1-alpha.2', '0.4'],
  ['dsh-v0.3.0-rc.4', '0.3'],
  ['v0.1.5', '0.1.5'],
  ['0.1.0-rc.8', '0.1.0'],
  ['0.1', undefined],
  ['0.1.50', undefined],
  ['0.40', undefined],
  ['0.5', undefined],
  ['', undefined],
])('findReleaseId(%j) is %j', (version, expectedId) => {
  expect(findReleaseId(version)).toBe(expectedId);
});
