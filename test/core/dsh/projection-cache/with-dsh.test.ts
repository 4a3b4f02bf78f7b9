import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { invalidateProjectionCaches } from '../../../../core/dsh/projection-cache/projection-cache.ts';
import { RELEASES, type Release } from '../../../oracles/loaders.ts';
import { copyHome, createTempHome } from '../../../support/homes.ts';
import { readRows, writeLog } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { readThroughCache } from './dsh-cache.ts';

/** A session cached by DSH, and other events to put in its log, under which every cached seq is wrong. */
async function createCachedSession(release: Release) {
  const home = createTempHome();
  const old = makeLog(home, 'small', { seed: 1, title: 'Fix login' });
  const other = makeLog(createTempHome(), 'small', { seed: 2, scale: 2, title: 'Fix login' });
  const header = readRows(old.path)[0]!;
  const read = async (targetHome: string, readerRelease = release) =>
    (await readThroughCache(readerRelease, targetHome))[old.id]!;
  return {
    home,
    read,
    before: await read(home),
    swap: (targetHome: string) => (
      writeLog(targetHome, [header, ...readRows(other.path).slice(1)]),
      targetHome
    ),
    invalidation: {
      id: old.id,
      createdAt: header.createdAt,
      formatVersion: 0,
      lastSeq: Math.min(old.events, other.events) - 1,
      title: 'Fix login',
      blank: false,
      lastPromptAt: null,
      changesEvents: true,
    },
  };
}

describe.for(RELEASES)('DSH %s', (release) => {
  test('shows stale values from the old cache, and correct values for both logs after invalidation', async () => {
    const { home, read, before, swap, invalidation } = await createCachedSession(release);
    const uncached = swap(copyHome(home));
    rmSync(join(uncached, 'storages'), { recursive: true });
    const expected = (await read(uncached)).shown;
    expect((await read(swap(copyHome(home)))).shown).not.toEqual(expected);

    await invalidateProjectionCaches(home, [invalidation]);
    expect(await read(copyHome(home))).toEqual({ listedTitle: 'Fix login', shown: before.shown });
    expect(await read(swap(home))).toEqual({ listedTitle: 'Fix login', shown: expected });
  });
});

test('DSH 0.1.5 imports an invalidated 0.1.0 cache with its titles', async () => {
  const { home, read, invalidation } = await createCachedSession('0.1.0');
  await invalidateProjectionCaches(home, [invalidation]);
  expect((await read(home, '0.1.5')).listedTitle).toBe('Fix login');
});
