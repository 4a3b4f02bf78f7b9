import { isCount, isObject, type JsonObject } from '../../base/bytes/json.ts';
import { NotRenumberableError } from '../../base/errors/failure.ts';
import type { FormatDefinition, ReferenceField } from './definition.ts';
import {
  type Citation,
  isLegacyRow,
  type LogEvent,
  getSurfaceMessage,
  RELEASED_V0_SOURCES,
  getSourceKind,
} from './events.ts';
import { V0 } from './v0.ts';

/** Returns the fields of `data` that hold seqs in an event of `type`. */
export const getReferenceFields = (format: FormatDefinition, type: string): readonly ReferenceField[] =>
  format.referenceFields.get(type) ?? [];

export interface ReferenceMapper {
  /** Returns the new seq of one event. Throws if it has none. */
  mapSeq(seq: number): number;
  /** Returns the new `sourceEventSeqs` of `event`. */
  mapCitations(citations: readonly Citation[], event: LogEvent): Citation[];
}

/**
 * Rewrites the references of `event` in place. The caller maps `event.seq`. A watermark is not rewritten:
 * `assertRenumberable` rejects its event.
 */
export function mapReferences(event: LogEvent, format: FormatDefinition, mapper: ReferenceMapper): void {
  const mapFields = (object: JsonObject, keys: readonly string[], nestedKeys = ['start', 'end']): void => {
    for (const key of keys) {
      const mapValue = (value: unknown): unknown => {
        if (isCount(value)) return mapper.mapSeq(value);
        if (Array.isArray(value)) return value.map(mapValue);
        if (!isObject(value)) {
          const message = `${event.type} has a value in ${key} that is not a seq`;
          throw new NotRenumberableError('unmappable-reference', message);
        }
        mapFields(value, nestedKeys);
        return value;
      };
      if (object[key] !== undefined && object[key] !== null) object[key] = mapValue(object[key]);
    }
  };
  if (Array.isArray(event.sourceEventSeqs))
    event.sourceEventSeqs = mapper.mapCitations(event.sourceEventSeqs, event);
  if (isObject(event.surfaceOp)) mapFields(event.surfaceOp, format.replaceKeys);
  if (!isObject(event.data)) return;
  for (const { key, shape } of getReferenceFields(format, event.type))
    if (shape !== 'watermark') mapFields(event.data, [key], shape === 'targets' ? ['seq'] : undefined);
}

/** Throws if a v0 or v1 event depends on its seq, or may hold a seq that `mapReferences` does not rewrite. */
export function assertRenumberable(event: LogEvent): void {
  const { type, seq } = event;
  if (V0.referenceFields.get(type)?.some(({ shape }) => shape === 'watermark')) {
    throw new NotRenumberableError('delivery-marker', `event ${seq} records the last uploaded seq`);
  }
  if (isLegacyRow(event)) {
    throw new NotRenumberableError(
      'legacy-row',
      `event ${seq} is a legacy ${type} whose id derives from its seq`,
    );
  }
  if (!V0.eventTypes.has(type)) {
    throw new NotRenumberableError(
      'unknown-event',
      `event ${seq} has the unknown type ${JSON.stringify(type.slice(0, 80))}, which may contain seqs`,
    );
  }
  for (const message of listMessages(event)) {
    const kind = getSourceKind(message);
    if (kind === undefined || RELEASED_V0_SOURCES.has(kind)) continue;
    throw new NotRenumberableError(
      'unknown-source',
      `event ${seq} has the unknown message source ${JSON.stringify(kind).slice(0, 80)}, which may contain seqs`,
    );
  }
}

function listMessages(event: LogEvent): unknown[] {
  const messages = event.type === 'agent/inbox/spliced' ? event.data.inserted : event.data.messages;
  return Array.isArray(messages) ? messages : [getSurfaceMessage(event)];
}
