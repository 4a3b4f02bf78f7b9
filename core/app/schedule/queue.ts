/** The approved work of each home, and the reason for which each item of it waits. */
import { isDeepStrictEqual } from 'node:util';
import type { DshStatus, Queue, Wait } from '../protocol/api.ts';
import { listHomes } from '../protocol/log-refs.ts';
import { memoizeByState } from '../state/memoize-by-state.ts';
import { getHomeState, type SavedState, updateHomes, type WorkItem } from '../state/saved-state.ts';
import { excludeItems, updateOffers } from './offers.ts';
import { getItemKey, type HomeWorkItem, summarizeWorkload } from './workload.ts';

const FIRST_RETRY_DELAY_MS = 30_000;
const MAX_RETRY_DELAY_MS = 10 * 60_000;

export interface QueueConditions {
  readonly now: number;
  readonly isPaused: boolean;
  readonly areSettingsInvalid: boolean;
  /** A job other than the queue's own is running. */
  readonly isBusy: boolean;
  isHomeAvailable(home: string): boolean;
  /** As last polled. */
  getDshStatus(home: string): DshStatus | undefined;
  /** Whether `item` can be done beside a running DSH, as far as its kind and format tell. */
  canRunBesideDsh(item: HomeWorkItem): boolean;
  /** When the live window of `item` ends, if it is inside it. */
  getLiveUntil(item: HomeWorkItem): number | undefined;
}

export const listQueuedItems = memoizeByState((state, homes): readonly HomeWorkItem[] =>
  homes.flatMap((home) => getHomeState(state, home).queue.map((item) => ({ ...item, home }))),
);

const queuesByItems = new WeakMap<readonly HomeWorkItem[], Queue>();

/** Returns null if `item` can start now. */
export function getItemWait(item: HomeWorkItem, conditions: QueueConditions): Wait | null {
  const { now } = conditions;
  if (conditions.areSettingsInvalid) return { reason: 'settings-invalid' };
  if (conditions.isPaused) return { reason: 'paused' };
  if (!conditions.isHomeAvailable(item.home)) return { reason: 'home-unavailable' };
  const dshStatus = conditions.getDshStatus(item.home);
  if (dshStatus === 'unknown') return { reason: 'dsh-unknown' };
  if (dshStatus === 'running' && (item.needsDshStopped || !conditions.canRunBesideDsh(item)))
    return { reason: 'dsh-running' };
  const liveUntil = conditions.getLiveUntil(item);
  if (liveUntil !== undefined) return { reason: 'recently-written', until: liveUntil };
  // A time further ahead than the longest delay was computed before the clock was set back.
  const { at = now } = item.retry ?? {};
  if (now < at && at <= now + MAX_RETRY_DELAY_MS) return { reason: 'retry', until: at };
  return conditions.isBusy ? { reason: 'busy' } : null;
}

/** Returns the same object until the queue or its waits change. */
export function getQueue(
  state: SavedState,
  homes: readonly string[],
  conditions: QueueConditions,
): Queue | null {
  const items = listQueuedItems(state, homes);
  if (items.length === 0) return null;
  const waits = items.map((item) => getItemWait(item, conditions)).filter((wait) => wait !== null);
  const groups = [...Map.groupBy(waits, ({ reason }) => reason).values()].map((group) => ({
    ...group.reduce((earliest, wait) => ((wait.until ?? 0) < (earliest.until ?? 0) ? wait : earliest)),
    itemCount: group.length,
  }));
  groups.sort((a, b) => b.itemCount - a.itemCount);
  const previous = queuesByItems.get(items);
  if (previous && isDeepStrictEqual(previous.waits, groups)) return previous;
  const queue = { ...(previous ?? summarizeWorkload(items)), waits: groups };
  queuesByItems.set(items, queue);
  return queue;
}

function listItemsInHome(items: readonly HomeWorkItem[], itemHome: string): WorkItem[] {
  return items.filter(({ home }) => home === itemHome).map(({ home, ...item }) => item);
}

/** Moves `items` from the offer to the queue. An item that is already queued forgets its earlier attempts. */
export function enqueueItems(state: SavedState, items: readonly HomeWorkItem[]): SavedState {
  const homes = listHomes(items);
  const withoutOffered = updateOffers(state, homes, (offer, home) => ({
    items: excludeItems(offer.items, listItemsInHome(items, home)),
  }));
  return updateHomes(withoutOffered, homes, ({ queue }, home) => {
    const itemsByKey = new Map<string, WorkItem>();
    for (const item of queue.concat(listItemsInHome(items, home))) itemsByKey.set(getItemKey(item), item);
    return { queue: [...itemsByKey.values()] };
  });
}

export const clearQueues = (state: SavedState, homes: readonly string[]): SavedState =>
  updateHomes(state, homes, () => ({ queue: [] }));

/** `blocked`: by a DSH that the process list shows, or by some other lock. `pending`: to be tried again at once. */
export type AttemptResult = 'finished' | 'pending' | 'blocked-by-dsh' | 'blocked-by-lock';

export function applyAttempt(
  state: SavedState,
  attempts: readonly (HomeWorkItem & { readonly result: AttemptResult })[],
  now: number,
): SavedState {
  return updateHomes(state, listHomes(attempts), ({ queue }, home) => {
    const results = new Map<string, AttemptResult>();
    for (const item of attempts) if (item.home === home) results.set(getItemKey(item), item.result);
    return {
      queue: queue
        .map((item) => applyResult(item, results.get(getItemKey(item)) ?? 'pending', now))
        .filter((item) => item !== undefined),
    };
  });
}

function applyResult(item: WorkItem, result: AttemptResult, now: number): WorkItem | undefined {
  if (result === 'finished') return undefined;
  if (result === 'pending') return item;
  if (result === 'blocked-by-dsh') return { ...item, needsDshStopped: true };
  const count = item.retry?.count ?? 0;
  const delayMs = Math.min(FIRST_RETRY_DELAY_MS * 2 ** count, MAX_RETRY_DELAY_MS);
  return { ...item, retry: { count: count + 1, at: now + delayMs } };
}
