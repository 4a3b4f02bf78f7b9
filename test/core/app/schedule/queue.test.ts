import * as v from 'valibot';
import { expect, test } from 'vitest';
import {
  getOffer,
  postponeOffer,
  proposeOffer,
  selectOfferedItems,
} from '../../../../core/app/schedule/offers.ts';
import {
  applyAttempt,
  enqueueItems,
  getQueue,
  listQueuedItems,
  type QueueConditions,
} from '../../../../core/app/schedule/queue.ts';
import { INITIAL_STATE, savedStateSchema } from '../../../../core/app/state/saved-state.ts';

const HOMES = ['/a', '/b'];
const createItem = (path: string, fields = {}) => ({ path, savedBytes: 100, ...fields });
const propose = (state, home: string, items) =>
  proposeOffer(state, home, { items, omittedCount: 1, measurementKey: '', createdAt: 0, isPostponed: false });
const BACKUP = createItem('1.bak', { task: 'backups', savedBytes: 0, trashedBytes: 50 });
const offered = propose(propose(INITIAL_STATE, '/a', [BACKUP, createItem('1'), createItem('2')]), '/b', [
  createItem('3'),
]);
const { id } = getOffer(offered, HOMES)!;
const queued = enqueueItems(offered, selectOfferedItems(offered, HOMES, { id })!);

const listWaits = (state, overrides: Partial<QueueConditions> = {}) =>
  getQueue(state, HOMES, {
    now: 0,
    isPaused: false,
    areSettingsInvalid: false,
    isBusy: false,
    isHomeAvailable: () => true,
    getDshStatus: () => 'stopped',
    canRunBesideDsh: ({ task }) => task === undefined,
    getLiveUntil: () => undefined,
    ...overrides,
  })!.waits;

test('an offer sums its homes and lists its parts', () => {
  expect(getOffer(offered, HOMES)).toMatchObject({
    savedBytes: 300,
    trashedBytes: 50,
    omittedCount: 2,
    vacuum: { savedBytes: 300 },
    cleanup: [{ task: 'backups', itemCount: 1, savedBytes: 0, trashedBytes: 50 }],
  });
  expect(getOffer(offered, ['/b'])?.logs).toEqual([{ home: '/b', path: '3' }]);
});

test('a selection narrows an approval and never widens it; the rest stays on offer', () => {
  const logs = [
    { home: '/a', path: '2' },
    { home: '/a', path: 'never offered' },
  ];
  const state = enqueueItems(offered, selectOfferedItems(offered, HOMES, { id, logs, tasks: [] })!);
  expect(listQueuedItems(state, HOMES)).toMatchObject([{ home: '/a', path: '2' }]);
  expect(getOffer(state, HOMES)).toMatchObject({ savedBytes: 200, trashedBytes: 50 });
});

test('the id of a replaced offer neither approves nor postpones the new one', () => {
  const newer = propose(offered, '/a', [createItem('4')]);
  expect(selectOfferedItems(newer, HOMES, { id })).toBeUndefined();
  expect(postponeOffer(newer, HOMES, id)).toEqual(newer);
});

test('a later offer neither extends the queue nor repeats it', () => {
  const state = propose(queued, '/a', [createItem('1'), createItem('4')]);
  expect(listQueuedItems(state, HOMES)).toEqual(listQueuedItems(queued, HOMES));
  expect(getOffer(state, HOMES)?.logs).toEqual([{ home: '/a', path: '4' }]);
});

test('each reason has its item count, and the earliest end', () => {
  const getLiveUntil = ({ path }) => ({ 1: 900, 2: 600 })[path];
  expect(listWaits(queued, { getDshStatus: () => 'running', getLiveUntil })).toEqual([
    { reason: 'recently-written', until: 600, itemCount: 2 },
    { reason: 'dsh-running', itemCount: 1 },
  ]);
});

test('retries after an invisible lock back off to ten minutes', () => {
  const attempts = listQueuedItems(queued, HOMES).map((item) => ({
    ...item,
    result: 'blocked-by-lock' as const,
  }));
  let state = queued;
  const delays = Array.from(
    { length: 7 },
    () => listWaits((state = applyAttempt(state, attempts, 0)))[0]!.until! / 1000,
  );
  expect(delays).toEqual([30, 60, 120, 240, 480, 600, 600]);
  expect(listWaits(state, { now: 600_000 })).toEqual([]);
  expect(listWaits(state, { now: -1000 })).toEqual([]);
});

test('an approved offer of release 0.1.0 becomes the queue', () => {
  const logs = [{ path: '1', savedBytes: 7, eventsBefore: 9, eventsAfter: 1 }];
  const offer = { id: 'x', createdAt: 0, approved: true, retryAt: null, logs };
  const state = v.parse(savedStateSchema, { version: 1, homes: { '/a': { offer } } });
  expect(getOffer(state, HOMES)).toBeNull();
  expect(listQueuedItems(state, HOMES)).toEqual([{ home: '/a', path: '1', savedBytes: 7 }]);
});
