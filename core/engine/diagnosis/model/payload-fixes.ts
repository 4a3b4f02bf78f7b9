/** Edits a payload so that one schema issue disappears, with the least loss. */
import * as v from 'valibot';
import { type JsonObject, toObject, toText } from '../../../base/bytes/json.ts';

export type Issue = v.BaseIssue<unknown>;

export type PayloadFix =
  /** An unknown field was removed. */
  | 'extra-field'
  /** A missing field was added. */
  | 'missing-field'
  /** An invalid value was converted, replaced or, if optional, removed. */
  | 'invalid-value'
  /** A message's source became a plugin source. */
  | 'source'
  /** A content block became text. */
  | 'block';

/** The keys of arrays of content blocks. */
const CONTENT_KEYS: ReadonlySet<unknown> = new Set(['content', 'summary', 'rawOutput']);

export const findFirstIssue = (schema: v.GenericSchema, data: JsonObject): Issue | undefined =>
  v.safeParse(schema, data, { abortEarly: true }).issues?.[0];

/** Returns the keys from the payload to the value that `issue` is about. */
export const getIssueKeys = ({ path }: Issue): PropertyKey[] =>
  (path ?? []).map(({ key }) => key as PropertyKey);

/** Follows `keys` in `data`. The inputs in an issue's path may be copies, so they cannot be edited. */
export const getValueAt = (data: JsonObject, keys: readonly PropertyKey[]): unknown =>
  keys.reduce<unknown>((value, key) => (value as Record<PropertyKey, unknown>)[key], data);

const isKeyIssue = ({ path }: Issue): boolean => path?.at(-1)?.origin === 'key';

/** Returns a value that satisfies the requirement of `issue`, or undefined if none follows from it. */
function createReplacement({ type, expected, requirement, input }: Issue): unknown {
  switch (type) {
    case 'string':
      return input === null ? '' : JSON.stringify(input);
    case 'non_empty':
      return 'unknown';
    case 'number':
      return Number(typeof input === 'string' && Number.isFinite(Number(input)) && input);
    case 'safe_integer':
      return Number.isSafeInteger(Math.round(input as number)) ? Math.round(input as number) : 0;
    case 'min_value':
    case 'max_value':
      return requirement;
    case 'boolean':
      return input === 'true' || input === 1;
    case 'array':
      return input === null ? [] : [input];
    case 'strict_object':
    case 'loose_object':
      return typeof input === 'string' ? undefined : {};
    case 'literal':
    case 'picklist':
      // `expected` has the form `"a"` or `("a" | "b")`.
      return JSON.parse(/[^( )]+/.exec(expected ?? '')?.[0] ?? 'null');
    default:
      return undefined;
  }
}

function fixField(schema: v.GenericSchema, data: JsonObject, issue: Issue): PayloadFix | undefined {
  const keys = getIssueKeys(issue);
  const key = keys.pop();
  if (key === undefined) return undefined;
  const parent = getValueAt(data, keys) as Record<PropertyKey, unknown>;
  if (isKeyIssue(issue)) {
    if (Array.isArray(parent)) return undefined;
    if (issue.expected === 'never') return Reflect.deleteProperty(parent, key) ? 'extra-field' : undefined;
    // The next issue tells the field's type.
    parent[key] = null;
    return 'missing-field';
  }
  const value = parent[key];
  const keepsText = value !== null && (issue.type === 'string' || issue.type === 'array');
  if (!keepsText && typeof key === 'string') {
    Reflect.deleteProperty(parent, key);
    const nextIssue = findFirstIssue(schema, data);
    const isRequired =
      nextIssue && isKeyIssue(nextIssue) && getIssueKeys(nextIssue).join() === [...keys, key].join();
    if (!isRequired) return 'invalid-value';
  }
  const replacement = createReplacement(issue);
  parent[key] = replacement ?? value;
  return replacement === undefined ? undefined : 'invalid-value';
}

function convertToTextBlocks(block: unknown): unknown[] {
  const { type, content, text } = toObject(block);
  if (type === 'tool-result' && Array.isArray(content)) return content;
  const plainText = [block, text].find((value) => typeof value === 'string');
  return [{ type: 'text', text: plainText ?? JSON.stringify(block) }];
}

/** Replaces the innermost message source or content block that contains the value at `keys`. */
function fixContainer(data: JsonObject, keys: readonly PropertyKey[]): PayloadFix | undefined {
  for (const [index, key] of [...keys.entries()].reverse()) {
    const parent = getValueAt(data, keys.slice(0, index));
    if (Array.isArray(parent)) {
      if (!CONTENT_KEYS.has(keys[index - 1])) continue;
      parent.splice(key as number, 1, ...convertToTextBlocks(parent[key as number]));
      return 'block';
    }
    const object = toObject(parent);
    if (key === 'block') [object.block] = convertToTextBlocks(object.block);
    else if (key === 'source' && 'content' in object) object.source = toPluginSource(object.source);
    else continue;
    return key;
  }
  return undefined;
}

/** An object schema reports an array as an object with missing or unknown keys. */
function replaceArrayWithObject(data: JsonObject, issue: Issue): PayloadFix | undefined {
  const keys = getIssueKeys(issue).slice(0, -1);
  const key = keys.at(-1);
  if (
    key === undefined ||
    !Array.isArray(getValueAt(data, keys)) ||
    typeof issue.path?.at(-1)?.key !== 'string'
  )
    return undefined;
  (getValueAt(data, keys.slice(0, -1)) as Record<PropertyKey, unknown>)[key] = {};
  return 'invalid-value';
}

/** Edits `data` and returns the kind of edit, or undefined if no edit resolves `issue`. */
export const fixIssue = (schema: v.GenericSchema, data: JsonObject, issue: Issue): PayloadFix | undefined =>
  fixField(schema, data, issue) ??
  fixContainer(data, getIssueKeys(issue)) ??
  replaceArrayWithObject(data, issue);

/** Returns a plugin source that is named after `source` and keeps its summary. */
function toPluginSource(source: unknown): JsonObject {
  const { kind, plugin, summary, compactionId } = toObject(source);
  return {
    kind: 'plugin',
    plugin: toText(kind === 'plugin' ? plugin : kind) || 'unknown',
    ...(plugin === 'compact' && compactionId !== undefined && { compactionId }),
    ...(typeof summary === 'string' && { form: 'notice', summary }),
  };
}
