/** DSH refuses unknown envelope fields, roles and reply sources. Before v4 its migrations refuse unknown chunks too. */
import { toObject } from '../../../base/bytes/json.ts';
import { toSafeIdentifier } from '../../../dsh/format/identifier.ts';
import { listUnknownFields, maskUnknown } from '../../../dsh/format/unknown-content.ts';
import { NEWEST_VERSION } from '../../../dsh/format/versions.ts';
import { EXTRA_MEMBER } from '../model/common-findings.ts';
import { CHUNK, getEventMessage } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const createStage: StageFactory = createEventStage(({ collector, format }) => (row) => {
  const { type, event } = row;
  const reportField = (subject: string | undefined): void => {
    collector.addFindingAt(row, EXTRA_MEMBER, { subject, defectClass: 'unknown-content' });
    row.changed = true;
  };
  for (const key of listUnknownFields(event)) {
    reportField(toSafeIdentifier(`${type}:${key}`));
    Reflect.deleteProperty(event, key);
  }
  const { row: masked, names, isRefused } = maskUnknown({ ...event }, format);
  if (!isRefused) return true;
  const data = toObject(masked.data);
  const [message, maskedMessage] = [event, { ...event, data }].map(getEventMessage);
  const hasUnknownMessageField =
    message?.role !== maskedMessage?.role || message?.source !== maskedMessage?.source;
  const hasUnknownChunk =
    format.version < NEWEST_VERSION && (type === CHUNK || data.stream !== event.data.stream);
  if (!hasUnknownMessageField && !hasUnknownChunk) return true;
  reportField(names[0]);
  event.data = data;
  return type !== CHUNK;
});

export const unknownFieldsRule = {
  findings: [],
  phase: 'content',
  requires: 'compat',
  createStage,
} satisfies Rule;
