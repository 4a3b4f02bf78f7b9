/** Keeps each home's offer and queue in step with its rows. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../../store/settings/schema.ts';
import type { SessionRow } from '../protocol/api.ts';
import { type Proposal, proposeOffer, updateOffers } from '../schedule/offers.ts';
import { createWorkItem, hasSameFigures } from '../schedule/workload.ts';
import { getHomeState, type SavedState, updateHomes, type WorkItem } from '../state/saved-state.ts';
import type { HomeIndex } from './home-index.ts';
import { getMeasurementKey } from './session-rows.ts';

const getOfferKey = (settings: Settings): string =>
  `${getMeasurementKey(settings)} ${settings.maxFilesPerRun}`;

/** Whether the offer of `home` was measured with other settings. */
export function isOfferStale(state: SavedState, home: string, settings: Settings): boolean {
  const { offer } = getHomeState(state, home);
  return offer !== null && offer.measurementKey !== getOfferKey(settings);
}

/** Proposes `cleanupItems`, and a vacuum of the qualifying logs that they do not remove. */
export function createProposal(
  { rows }: HomeIndex,
  cleanupItems: readonly WorkItem[],
  settings: Settings,
): Proposal {
  const removedPaths = new Set(cleanupItems.map(({ path }) => path));
  const remainingRows = [...rows.values()].filter(
    ({ path }) => !removedPaths.has(path) && !removedPaths.has(path.slice(0, path.lastIndexOf('/'))),
  );
  const candidates = remainingRows.filter(({ status }) => status === 'would-vacuum');
  const selected = candidates.slice(0, settings.maxFilesPerRun || undefined);
  return {
    items: [...cleanupItems, ...selected.map((row) => createWorkItem(row))],
    omittedCount:
      candidates.length - selected.length + remainingRows.filter(({ isMeasured }) => !isMeasured).length,
    measurementKey: getOfferKey(settings),
  };
}

/** A record in a cache file has the path `<file>.json#<id>`. */
export const getCandidateFile = ({ path }: Pick<WorkItem, 'path'>): string =>
  path.replace(/(?<=\.json)#.*$/, '');

/** The figures of a log that is not measured stay as they were. A measured one stays if `qualifies`. */
function reconcileItems(
  items: readonly WorkItem[],
  home: string,
  { rows }: HomeIndex,
  qualifies: (row: SessionRow) => boolean,
): WorkItem[] {
  function reconcileItem(item: WorkItem): WorkItem | undefined {
    if (item.task !== undefined) return existsSync(join(home, getCandidateFile(item))) ? item : undefined;
    const row = rows.get(item.path);
    if (!row?.isMeasured) return row && item;
    if (!qualifies(row)) return undefined;
    // An identical object makes the comparison of the two states cheap.
    if (hasSameFigures(item, row)) return item;
    const { needsDshStopped, retry } = item;
    const attempts = { ...(needsDshStopped && { needsDshStopped }), ...(retry && { retry }) };
    return { ...createWorkItem(row), ...attempts };
  }
  return items.map(reconcileItem).filter((item) => item !== undefined);
}

/** Drops the offered items that are gone or done, and updates the figures. New settings give a new offer. */
export function reconcileOffer(
  state: SavedState,
  home: string,
  index: HomeIndex,
  settings: Settings,
): SavedState {
  const { offer } = getHomeState(state, home);
  if (!offer) return state;
  const items = reconcileItems(offer.items, home, index, ({ status }) => status === 'would-vacuum');
  if (!isOfferStale(state, home, settings)) return updateOffers(state, [home], () => ({ items }));
  if (index.rows.values().some((row) => index.needsScan(row))) return state;
  const cleanupItems = items.filter(({ task }) => task !== undefined);
  const { createdAt, isPostponed } = offer;
  return proposeOffer(state, home, {
    ...createProposal(index, cleanupItems, settings),
    createdAt,
    isPostponed,
  });
}

/** Likewise for the queue. A log that cannot be vacuumed stays, so that the attempt reports why. */
export function reconcileQueue(state: SavedState, home: string, index: HomeIndex): SavedState {
  return updateHomes(state, [home], ({ queue }) => ({
    queue: reconcileItems(queue, home, index, ({ status }) => status !== 'vacuumed'),
  }));
}
