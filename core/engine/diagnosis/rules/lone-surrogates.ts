import { type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { defineFinding } from '../model/finding-definitions.ts';
import { listBlockEnds } from '../model/messages.ts';
import { CHUNK, type EventRow, getEventMessage, isSkippedByDsh } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const LONE_SURROGATE = defineFinding({
  kind: 'lone-surrogate',
  severity: 'note',
  defectClass: undefined,
  remedy: 'rewrite',
  loss: 'nothing',
  message: 'A message contains an unpaired UTF-16 surrogate, which a model API may reject',
  description: {
    en: 'Some text ends in half an emoji, which the model’s API may refuse.',
    'zh-CN': '有段文字在表情符号中间被截断，模型 API 可能会拒绝。',
  },
});

const hasLoneSurrogate = (value: unknown): boolean =>
  typeof value === 'string'
    ? !value.isWellFormed()
    : typeof value === 'object' && value !== null && Object.values(value).some(hasLoneSurrogate);

/** Replaces each unpaired surrogate in the strings under `holder[key]` with U+FFFD. */
function replaceSurrogates(holder: JsonObject, key: string): void {
  const value = holder[key];
  if (typeof value === 'string') holder[key] = value.toWellFormed();
  else if (typeof value === 'object' && value !== null)
    for (const childKey of Object.keys(value)) replaceSurrogates(value as JsonObject, childKey);
}

/** Returns the fields that repeat a message's content, and must stay equal to it. */
function listCopies({ type, event: { data } }: EventRow): [JsonObject, string][] {
  if (type === 'tool/call') return [[data, 'arguments']];
  return (type === CHUNK ? [toObject(data.chunk)] : listBlockEnds(data.stream)).map((chunk) => [
    chunk,
    'block',
  ]);
}

/** The repair changes a message, so it runs only for a session that is selected by id. */
const createStage: StageFactory = createEventStage(({ collector }, { replacesSurrogates }) => (row) => {
  const message = getEventMessage(row.event);
  const isAffected =
    row.event.surfaceOp !== undefined && !isSkippedByDsh(row) && hasLoneSurrogate(message.content);
  if (isAffected) collector.addFindingAt(row, LONE_SURROGATE);
  if (!replacesSurrogates) return true;
  if (isAffected) replaceSurrogates(message, 'content');
  const copies = listCopies(row).filter(([holder, key]) => hasLoneSurrogate(holder[key]));
  for (const [holder, key] of copies) replaceSurrogates(holder, key);
  row.changed ||= isAffected || copies.length > 0;
  return true;
});

export const loneSurrogatesRule = {
  findings: [LONE_SURROGATE],
  phase: 'content',
  createStage,
} satisfies Rule;
