/** Before it resumes a migrated v2 or v3 log, DSH requires each stream to be well-formed and to assemble into its message. */
import { filterObjects, isName, type JsonObject } from '../../../base/bytes/json.ts';
import { PACKED_LISTS, STREAM_EVENTS } from '../../../dsh/format/events.ts';
import { isUnknownRecord } from '../../../dsh/format/unknown-content.ts';
import { doChunksMatchMessage, toChunk, toChunkRows } from '../model/assemble-chunks.ts';
import { STREAM_MISMATCH } from '../model/common-findings.ts';
import { updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

function isCanonicalRecord(record: JsonObject): boolean {
  const keyCount = Object.keys(record).length;
  if (!PACKED_LISTS.has(record.type)) return keyCount === 3;
  const callKeys = record.type !== 'tool-call-chunks' ? [] : 'name' in record ? ['id', 'name'] : ['id'];
  return keyCount === 5 + callKeys.length && callKeys.every((key) => isName(record[key]));
}

const toCanonicalRecord = (record: JsonObject): JsonObject =>
  isCanonicalRecord(record)
    ? record
    : { type: 'chunk', time: record.time0 ?? record.time, chunk: toChunk(record) };

const createStage: StageFactory = createEventStage((context) => (row) => {
  const { collector, format, isMigrated } = context;
  const { type, event } = row;
  if (!isMigrated || format.fragments !== 'streams' || !STREAM_EVENTS.has(type)) return true;
  const records = filterObjects(event.data.stream);
  // Only a compat repair removes unknown records, in `unknown-fields`.
  if (records.some(isUnknownRecord)) return true;
  const isConsistent =
    type !== 'assistant/message' || records.length === 0 || doChunksMatchMessage(toChunkRows(records), event);
  if (isConsistent && records.every(isCanonicalRecord)) return true;
  collector.addFindingAt(row, STREAM_MISMATCH, { defectClass: collector.strictDefectClass, loss: 'timings' });
  updateEventData(row, { stream: isConsistent ? records.map(toCanonicalRecord) : [] });
  return true;
});

export const streamRecordsRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
