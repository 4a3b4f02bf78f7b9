/** The source and the content blocks of a system message. */
import {
  filterObjects,
  isCount,
  isName,
  isObject,
  type JsonObject,
  toObject,
} from '../../../base/bytes/json.ts';
import { type FormatDefinition, splitNames } from '../../../dsh/format/definition.ts';
import type { LogEvent } from '../../../dsh/format/events.ts';
import { createFieldStage, type FieldFix } from '../model/field-fix.ts';
import { getEventMessage } from '../model/row.ts';
import type { Rule } from '../model/rule.ts';

const IMAGE_MEDIA_TYPES = new Set<unknown>(['image/png', 'image/jpeg', 'image/webp', 'image/gif']);
const types = ['system/message'];

const hasDimensions = ({ width, height }: JsonObject): boolean =>
  [width, height].every((size) => isCount(size) && size > 0);

function isSystemBlock(block: JsonObject): boolean {
  if (block.type === 'tool-call') return isName(block.id) && isName(block.name);
  if (block.type !== 'image') return isName(block.type);
  const image = toObject(block.attachment);
  return (
    isName(image.attachmentId) &&
    IMAGE_MEDIA_TYPES.has(image.mediaType) &&
    isCount(image.bytes) &&
    ['string', 'undefined'].includes(typeof image.name) &&
    hasDimensions(image) &&
    (image.originalDimensions === undefined || hasDimensions(toObject(image.originalDimensions)))
  );
}

/** Returns the indexes of the content blocks that `section` claims, or undefined if it is malformed. */
function listSectionIndexes({
  name,
  state,
  order,
  contentIndex,
  noticeIndex = [],
}: JsonObject): unknown[] | undefined {
  if (!isName(name) || !Array.isArray(noticeIndex)) return undefined;
  if (state === 'active' && typeof order === 'number') return [contentIndex, ...(noticeIndex as unknown[])];
  return state === 'retired' && contentIndex === undefined ? noticeIndex : undefined;
}

/** Whether the source's `sections` attribute each text block of `content` to at most one named section. */
function hasValidSections(
  { sections, complete, reset }: JsonObject,
  content: readonly JsonObject[],
): boolean {
  if (![complete, reset].every((marker) => marker === undefined || marker === true)) return false;
  if (sections === undefined) return reset === undefined;
  if (!Array.isArray(sections) || !sections.every(isObject)) return false;
  const indexes = sections.flatMap((section) => listSectionIndexes(section) ?? -1);
  return (
    content.every(({ type }) => type === 'text') &&
    new Set(sections.map(({ name }) => name)).size === sections.length &&
    new Set(indexes).size === indexes.length &&
    indexes.every((index) => isCount(index) && index < content.length)
  );
}

/** Deletes the fields of `object` other than `keys`, and returns how many there were. */
const deleteOtherFields = (object: JsonObject, keys: string): number =>
  Object.keys(object).filter((key) => !splitNames(keys).includes(key) && Reflect.deleteProperty(object, key))
    .length;

/** Only v3 fixes the set of fields. */
function deleteExtraFields(event: LogEvent, { version }: FormatDefinition): boolean {
  if (version !== 3) return false;
  const message = getEventMessage(event);
  const textBlocks = filterObjects(message.content).filter(({ type }) => type === 'text');
  const deletedCounts = [
    deleteOtherFields(event.data, 'turn step message'),
    deleteOtherFields(message, 'id role source content'),
    deleteOtherFields(toObject(message.source), 'kind plugin form sections summary'),
    ...textBlocks.map((block) => deleteOtherFields(block, 'type text')),
  ];
  return deletedCounts.some((count) => count > 0);
}

const FIXES: readonly FieldFix[] = [
  { types, field: 'data', minVersion: 3, isCheckedInV3: true, loss: 'metadata', apply: deleteExtraFields },
  {
    types,
    field: 'content',
    minVersion: 3,
    loss: 'metadata',
    apply(event) {
      const message = getEventMessage(event);
      const blocks = filterObjects(message.content);
      if (blocks.every(isSystemBlock)) return false;
      message.content = blocks.filter(isSystemBlock);
      return true;
    },
  },
  {
    types,
    field: 'source',
    minVersion: 3,
    loss: 'metadata',
    apply(event, { systemPromptSource = {} }) {
      const message = getEventMessage(event);
      const source = toObject(message.source);
      const hasExpectedKind = Object.entries(systemPromptSource).every(
        ([key, value]) => source[key] === value,
      );
      if (hasExpectedKind && hasValidSections(source, filterObjects(message.content))) return false;
      message.source = { ...systemPromptSource };
      return true;
    },
  },
];

export const systemMessagesRule = {
  findings: [],
  phase: 'content',
  requires: 'compat',
  createStage: createFieldStage(FIXES),
} satisfies Rule;
