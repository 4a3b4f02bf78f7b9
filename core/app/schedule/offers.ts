/** state.json stores one offer per home. The `Offer` shown to the user aggregates them. */
import { randomUUID } from 'node:crypto';
import { sumBy } from 'es-toolkit';
import type { ApproveRequest, Offer } from '../protocol/api.ts';
import { getLogKey } from '../protocol/log-refs.ts';
import { memoizeByState } from '../state/memoize-by-state.ts';
import {
  getHomeState,
  type SavedOffer,
  type SavedState,
  updateHomes,
  type WorkItem,
} from '../state/saved-state.ts';
import { getItemKey, type HomeWorkItem, summarizeWorkload } from './workload.ts';

export type Proposal = Pick<SavedOffer, 'items' | 'omittedCount' | 'measurementKey'>;

const listOffers = (state: SavedState, homes: readonly string[]): (SavedOffer & { home: string })[] =>
  homes.flatMap((home) => {
    const { offer } = getHomeState(state, home);
    return offer ? [{ ...offer, home }] : [];
  });

export const listOfferedItems = (state: SavedState, homes: readonly string[]): HomeWorkItem[] =>
  listOffers(state, homes).flatMap(({ home, items }) => items.map((item) => ({ ...item, home })));

export const getOffer = memoizeByState((state, homes): Offer | null => {
  const offers = listOffers(state, homes);
  if (offers.length === 0) return null;
  return {
    id: offers.map(({ id }) => id).join('+'),
    createdAt: Math.max(...offers.map(({ createdAt }) => createdAt)),
    isPostponed: offers.every(({ isPostponed }) => isPostponed),
    omittedCount: sumBy(offers, ({ omittedCount }) => omittedCount),
    ...summarizeWorkload(listOfferedItems(state, homes)),
  };
});

/** Applies `change` to the offer of each home that has one. An offer without items is removed. */
export function updateOffers(
  state: SavedState,
  homes: readonly string[],
  change: (offer: SavedOffer, home: string) => Partial<SavedOffer>,
): SavedState {
  const offerHomes = listOffers(state, homes).map(({ home }) => home);
  return updateHomes(state, offerHomes, ({ offer }, home) => {
    const changed = offer && { ...offer, ...change(offer, home) };
    return { offer: changed?.items.length ? changed : null };
  });
}

/** Replaces the offer of `home`, under a new id. Items that are already queued are left out. */
export function proposeOffer(
  state: SavedState,
  home: string,
  proposal: Proposal & Pick<SavedOffer, 'createdAt' | 'isPostponed'>,
): SavedState {
  return updateHomes(state, [home], ({ queue }) => {
    const items = excludeItems(proposal.items, queue);
    return { offer: items.length > 0 ? { ...proposal, id: randomUUID(), items } : null };
  });
}

export function excludeItems<Item extends WorkItem>(
  items: readonly Item[],
  excluded: readonly WorkItem[],
): Item[] {
  const keys = new Set(excluded.map(getItemKey));
  return items.filter((item) => !keys.has(getItemKey(item)));
}

/** Returns undefined if `id` is stale. `logs` and `tasks` can narrow the offer but never extend it. */
export function selectOfferedItems(
  state: SavedState,
  homes: readonly string[],
  { id, logs, tasks }: ApproveRequest,
): HomeWorkItem[] | undefined {
  if (getOffer(state, homes)?.id !== id) return undefined;
  const logKeys = logs && new Set(logs.map(getLogKey));
  return listOfferedItems(state, homes).filter(
    (item) => (item.task === undefined ? logKeys?.has(getLogKey(item)) : tasks?.includes(item.task)) ?? true,
  );
}

export const postponeOffer = (state: SavedState, homes: readonly string[], id: string): SavedState =>
  getOffer(state, homes)?.id === id ? updateOffers(state, homes, () => ({ isPostponed: true })) : state;
