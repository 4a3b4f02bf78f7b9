/** Maps each reference to its event's new seq, and removes references to missing events. */
import { filterObjects, isCount, toObject } from '../../../base/bytes/json.ts';
import type { ReferenceField } from '../../../dsh/format/definition.ts';
import { getReferenceFields } from '../../../dsh/format/references.ts';
import { getFormat, NEWEST_VERSION } from '../../../dsh/format/versions.ts';
import { type EventRow, isSkippedByDsh, updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';
import { announcesSpan } from './replacements.ts';

/** An event remains valid without these reference fields. */
const OPTIONAL_REFERENCE_KEYS = new Set(['sourceEventSeq']);

const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const createStage: StageFactory = createEventStage((context) => {
  const { collector, output } = context;
  // An older log can contain events of a later format, and the newest table includes every earlier one.
  const newestFormat = getFormat(NEWEST_VERSION);

  /** Returns false if the event is invalid without the events that `field` referred to. */
  const mapField = (row: EventRow, { key, shape }: ReferenceField): boolean => {
    const value = row.event.data[key];
    const setField = (mapped: unknown): void => updateEventData(row, { [key]: mapped });
    switch (shape) {
      case 'seq':
        setField(output.getNewSeq(value));
        return value === undefined || row.event.data[key] !== undefined || OPTIONAL_REFERENCE_KEYS.has(key);
      case 'list':
        setField(toArray(value).flatMap((seq) => output.getNewSeq(seq) ?? []));
        return true;
      case 'range': {
        const [start, end] = ['start', 'end'].map((bound) => output.getNewSeq(toObject(value)[bound]));
        setField({ start, end });
        return start !== undefined && end !== undefined;
      }
      case 'targets': {
        const targets = filterObjects(value)
          .map((target) => ({ ...target, seq: output.getNewSeq(target.seq) }))
          .filter(({ seq }) => output.validator.surface.nodes.includes(seq ?? -1));
        setField(targets);
        return targets.length > 0;
      }
      case 'watermark': {
        if (!isCount(value)) return true;
        const watermark = output.countBelow(value + 1) - 1;
        setField(watermark);
        return watermark >= 0;
      }
    }
  };

  /** Returns false if the event must be dropped. */
  const mapData = (row: EventRow): boolean => {
    // The `replacements` rule maps an announced span.
    if (!output.hasRenumbered || announcesSpan(row)) return true;
    return getReferenceFields(newestFormat, row.type).every((field) => mapField(row, field));
  };

  return (row) => {
    const { event } = row;
    if (row.seq !== output.count) output.hasRenumbered = true;
    if (!mapData(row)) {
      collector.reportDiscardedRow(row);
      return false;
    }
    if (!output.hasRenumbered || !event.sourceEventSeqs || isSkippedByDsh(row)) return true;
    event.sourceEventSeqs = output.mapCitations(event.sourceEventSeqs);
    if (event.sourceEventSeqs.length === 0 && row.type !== 'assistant/message') delete event.sourceEventSeqs;
    row.changed = true;
    return true;
  };
});

export const referencesRule = { findings: [], phase: 'references', createStage } satisfies Rule;
