/** Schema builders. A repair replaces an invalid picklist value with the first option, so that is the safest one. */
import * as v from 'valibot';
import { type JsonObject, toObject } from '../../../base/bytes/json.ts';

export type Schema = v.GenericSchema;

/** The properties of a migration that its schemas depend on. */
export interface Migration {
  /** The format of the log. */
  readonly from: number;
  /** The format that the release writes. */
  readonly to: number;
  /** Whether the release accepts the payload shapes of the class `legacy-payload`. */
  readonly acceptsLegacyPayloads: boolean;
}

export const text = v.string();
export const name = v.pipe(text, v.nonEmpty());
export const integer = v.pipe(v.number(), v.safeInteger());
export const count = v.pipe(integer, v.minValue(0));
export const positive = v.pipe(integer, v.minValue(1));
export const flag = v.optional(v.literal(true));
export const jsonObject = v.pipe(
  v.unknown(),
  v.check((value) => !Array.isArray(value)),
  v.looseObject({}),
);

const FIELD_TYPES: Record<string, Schema> = {
  name,
  text,
  count,
  positive,
  boolean: v.boolean(),
  any: v.unknown(),
};

/**
 * Builds a strict object schema. Each word of `fields` is `key`, then `?` if it is optional, then `:type`. The type
 * is a key of `FIELD_TYPES` and defaults to `name`.
 */
export function defineFields(fields: string, entries: v.ObjectEntries = {}): Schema {
  const parsedEntries = (fields.match(/\S+/g) ?? []).map((field): [string, Schema] => {
    const [key = '', type = 'name'] = field.split(':');
    const schema = FIELD_TYPES[type] as Schema;
    return key.endsWith('?') ? [key.slice(0, -1), v.optional(schema)] : [key, schema];
  });
  return v.strictObject({ ...Object.fromEntries(parsedEntries), ...entries });
}

/** Selects a schema from `choices` by the value of the field `key`, or else `fallback`. */
export function selectByField(
  key: string,
  choices: Record<string, Schema>,
  fallback: Schema = v.never(),
): Schema {
  const table = new Map<unknown, Schema>(Object.entries(choices));
  return v.lazy((input) => table.get(toObject(input)[key]) ?? fallback);
}

export const definePicklist = (values: string): Schema => v.picklist(values.split(' '));

/** Adds a constraint between the fields of an object. A violation is attributed to `key`, if given. */
export function addConstraint(schema: Schema, isValid: (value: JsonObject) => boolean, key?: string): Schema {
  const check = v.check(isValid);
  return v.pipe(
    schema as v.GenericSchema<JsonObject>,
    key === undefined ? check : v.forward(check, [key] as never),
  );
}

/** Builds the schema of a non-empty array whose items have distinct keys. */
export const defineDistinctList = (item: Schema, getKey: (item: JsonObject) => unknown): Schema =>
  v.pipe(
    v.array(item as v.GenericSchema<JsonObject>),
    v.check((items) => items.length > 0 && new Set(items.map(getKey)).size === items.length),
  );
