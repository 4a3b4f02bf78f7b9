import assert from 'node:assert/strict';
import { describe, expect, test } from 'vitest';
import { migrateToV3, observeSessions, loadDshSnapshot } from '../../../oracles/loaders.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../../support/operations.ts';
import {
  decompressHome,
  readTexts,
  snapshotTree,
  createTempHome,
  computeTreeSize,
} from '../../../support/homes.ts';
import { makeLog, type Shape } from '../../../support/shaped-log.ts';

const STORED_AS = {
  v0: async () => {},
  'plain v0': async (home: string) => decompressHome(home),
  v3: (home: string) => migrateToV3(home),
  'plain v3': (home: string) => migrateToV3(home).then(() => decompressHome(home)),
  'v0 beside v3': (home: string) => migrateToV3(home, { keepOld: true }),
};

/** This much of `incident` is 22 turns, so it includes a compaction. */
const SCALES: [Shape, number][] = [
  ['small', 1],
  ['cold-open', 0.1],
  ['tool-heavy', 0.1],
  ['incident', 0.012],
];

describe.each(Object.entries(STORED_AS))('stored as %s', (_name, store) => {
  test.each(SCALES)(
    'DSH loads the same %s log after a vacuum, and restore reproduces its text',
    async (shape, scale) => {
      const home = createTempHome();
      makeLog(home, shape, { seed: 7, scale });
      await store(home);
      const [expectedSnapshot, texts] = [await loadDshSnapshot(home), readTexts(home)];

      const { totals } = assertStatuses(await vacuumAll(home), 'vacuumed', 'below-threshold');
      // A migrated tool-heavy log is one frame with few fragments, so it may have no saving.
      if (shape !== 'tool-heavy') expect(totals.changed).toBe(Object.keys(texts).length);
      expect(await loadDshSnapshot(home)).toEqual(expectedSnapshot);

      const vacuumed = snapshotTree(`${home}/sessions`);
      assertStatuses(await vacuumAll(home), 'below-threshold');
      expect(snapshotTree(`${home}/sessions`)).toEqual(vacuumed);

      expect((await restoreHome(home)).totals.changed).toBe(totals.changed);
      assert.deepEqual(readTexts(home), texts);
    },
  );
});

test('a lossless vacuum changes no decoded byte, and DSH loads the same events', async () => {
  const home = createTempHome();
  const { events } = makeLog(home);
  const [expectedSnapshot, texts] = [await loadDshSnapshot(home), readTexts(home)];
  assertStatuses(await vacuumAll(home, { lossless: true }), 'vacuumed');
  assert.deepEqual(readTexts(home), texts);
  expect(await loadDshSnapshot(home)).toEqual(expectedSnapshot);
  expect(await observeSessions('0.1.0', home)).toMatchObject([{ events }]);
});

test('the reported events and saving equal the events that DSH loads and the bytes freed on disk', async () => {
  const home = createTempHome();
  const { events, bytes } = makeLog(home, 'small', { scale: 6 });
  const { totals } = await vacuumAll(home);
  expect(totals.eventsBefore).toBe(events);
  expect(await observeSessions('0.1.0', home)).toMatchObject([{ events: totals.eventsAfter }]);
  expect(totals.savedBytes).toBe(bytes - computeTreeSize(`${home}/sessions`));
});
