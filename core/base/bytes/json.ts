/** Type guards and conversions for parsed JSON of unknown shape. */

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** True for a non-negative safe integer. */
export const isCount = (value: unknown): value is number =>
  Number.isSafeInteger(value) && (value as number) >= 0;

/** Returns `value` if it is an object, and `{}` otherwise. */
export const toObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** Returns `value` if it is a string, and `''` otherwise. */
export const toText = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Returns the object elements of `value`, or `[]` if it is not an array. */
export const filterObjects = (value: unknown): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

/** True for a non-empty string. */
export const isName = (value: unknown): value is string => typeof value === 'string' && value !== '';
