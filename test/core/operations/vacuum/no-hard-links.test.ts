import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { createTempHome } from '../../../support/homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { restoreHome, listStatuses, vacuumHome } from '../../../support/operations.ts';

const hooks = vi.hoisted(() => ({ beforeRename: undefined as ((to: string) => void) | undefined }));

vi.mock('node:fs/promises', async (importOriginal) => {
  const original = await importOriginal<typeof import('node:fs/promises')>();
  return {
    ...original,
    link: () => Promise.reject(Object.assign(new Error('EPERM: link'), { code: 'EPERM' })),
    rename: (from: string, to: string) => (hooks.beforeRename?.(to), original.rename(from, to)),
  };
});

test('a file system without hard links is vacuumed and restored', async () => {
  const home = createTempHome();
  const { path } = makeLog(home, 'small');
  const originalBytes = readFileSync(path);
  expect(listStatuses(await vacuumHome(home, { all: true, keepOriginal: true }))).toEqual(['vacuumed']);
  expect(listStatuses(await restoreHome(home))).toEqual(['restored']);
  expect(readFileSync(path).equals(originalBytes)).toBe(true);
});

test('without hard links, an append during the swap is preserved', async () => {
  const home = createTempHome();
  const { path } = makeLog(home, 'small');
  hooks.beforeRename = (to) => to === path && appendFileSync(path, 'appended');
  const [{ message }] = (await vacuumHome(home, { all: true })).files;
  expect(readFileSync(/kept as (.*)/.exec(message!)![1]!, 'latin1')).toMatch(/appended$/);
});
