/** Invalid event fields whose correct value is implied by the event type, or that are optional. */
import { isDeepStrictEqual } from 'node:util';
import { isCount, isObject, toObject } from '../../../base/bytes/json.ts';
import type { Citation } from '../../../dsh/format/events.ts';
import { isUnknownRole } from '../../../dsh/format/unknown-content.ts';
import { BAD_EVENT } from '../model/common-findings.ts';
import type { EventFix, Rule } from '../model/rule.ts';
import { findMessage, hasBadUsage } from '../model/event-shape.ts';

const restoreRole: EventFix = {
  finding: BAD_EVENT,
  apply(event, format) {
    const message = findMessage(event, format);
    const role = format.surfaceRoles.get(event.type);
    if (!message || message.role === role || isUnknownRole(message.role, format)) return false;
    message.role = role;
    return true;
  },
};

const removeBadUsage: EventFix = {
  finding: BAD_EVENT,
  loss: 'metadata',
  apply: (event) => hasBadUsage(event) && Reflect.deleteProperty(event.data, 'usage'),
};

/** Returns the distinct earlier seqs in `cited`, ascending. Ranges are limited to earlier seqs. */
function filterCitations(cited: unknown, seq: number): Citation[] {
  const ranges = [cited].flat().flatMap((citation: unknown): [number, number][] => {
    const [first, last = first] = [citation].flat();
    return isCount(first) && isCount(last) ? [[first, Math.min(last, seq - 1)]] : [];
  });
  let nextSeq = 0;
  return ranges
    .sort(([a], [b]) => a - b)
    .flatMap(([start, last]): Citation[] => {
      const first = Math.max(start, nextSeq);
      if (first > last) return [];
      nextSeq = last + 1;
      return [first === last ? first : [first, last]];
    });
}

const restoreSurfaceOp: EventFix = {
  finding: BAD_EVENT,
  loss: 'metadata',
  needsRebuild: true,
  apply(event, { surfaceRoles, replaceKeys }) {
    const { surfaceOp } = event;
    if (!surfaceRoles.has(event.type)) return false;
    // The `replacements` rule derives a missing bound from `sourceEventSeqs`.
    const bounds = replaceKeys.map((key) => [key, toObject(surfaceOp)[key] ?? -1] as const);
    event.surfaceOp = isObject(surfaceOp) ? { op: 'replace', ...Object.fromEntries(bounds) } : 'append';
    return !isDeepStrictEqual(event.surfaceOp, surfaceOp);
  },
};

const removeInvalidCitations: EventFix = {
  finding: BAD_EVENT,
  loss: 'metadata',
  apply(event, format) {
    const { type, seq, sourceEventSeqs } = event;
    if (!format.surfaceRoles.has(type) || sourceEventSeqs === undefined) return false;
    event.sourceEventSeqs = filterCitations(sourceEventSeqs, seq);
    if (event.sourceEventSeqs.length === 0) delete event.sourceEventSeqs;
    return !isDeepStrictEqual(event.sourceEventSeqs, sourceEventSeqs);
  },
};

export const malformedFieldsRule = {
  findings: [],
  eventFixes: [restoreRole, removeBadUsage, restoreSurfaceOp, removeInvalidCitations],
} satisfies Rule;
