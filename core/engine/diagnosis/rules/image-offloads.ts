/** `image/offload` names images that are on the surface and not yet offloaded. */
import { isDeepStrictEqual } from 'node:util';
import { filterObjects, isCount, type JsonObject } from '../../../base/bytes/json.ts';
import { unwrapResults } from '../model/messages.ts';
import { type EventRow, getEventMessage, isEventRow } from '../model/row.ts';
import type { Rule, StageFactory } from '../model/rule.ts';

/** Returns the indexes, among the message's images, of those that are not offloaded. */
const listLoadedImages = ({ event }: EventRow): number[] =>
  unwrapResults(filterObjects(getEventMessage(event).content))
    .filter(({ type }) => type === 'image')
    .flatMap(({ offloaded }, index) => (offloaded === true ? [] : index));

/** Runs after `references`, so targets already hold new seqs. */
const createStage: StageFactory = (context, next) => {
  const { collector, format, output } = context;
  if (!format.eventTypes.has('image/offload')) return { push: next };
  const loadedImagesBySeq = new Map<unknown, Set<unknown>>();

  /** Marks the valid images of `target` as offloaded, and returns the target reduced to them. */
  const offloadImages = ({ seq, imageIndexes }: JsonObject): JsonObject[] => {
    const loaded = output.validator.surface.nodes.includes(seq as number)
      ? loadedImagesBySeq.get(seq)
      : undefined;
    const indexes = [imageIndexes]
      .flat()
      .filter(isCount)
      .filter((index) => loaded?.delete(index));
    return indexes.length > 0 ? [{ seq, imageIndexes: indexes.sort((a, b) => a - b) }] : [];
  };

  /** Returns false if no valid target remains. */
  const repairOffload = (row: EventRow): boolean => {
    const targetsBySeq = Map.groupBy(filterObjects(row.event.data.targets), ({ seq }) => seq);
    const targets = [...targetsBySeq].flatMap(([seq, group]) =>
      offloadImages({ seq, imageIndexes: group.flatMap(({ imageIndexes }) => imageIndexes) }),
    );
    if (targets.length === 0) return false;
    if (isDeepStrictEqual(row.event.data, { targets })) return true;
    context.reportIrregularity(row, 'image/offload has an invalid target');
    row.event.data = { targets };
    return (row.changed = true);
  };

  return {
    push(row) {
      if (!isEventRow(row)) return next(row);
      if (row.type === 'image/offload' && !repairOffload(row)) return collector.reportDiscardedRow(row);
      const images = row.type === 'user/message' || row.type === 'tool/result' ? listLoadedImages(row) : [];
      if (images.length > 0) loadedImagesBySeq.set(output.count, new Set(images));
      next(row);
    },
  };
};

export const imageOffloadsRule = {
  findings: [],
  phase: 'references',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
