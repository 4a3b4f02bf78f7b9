/** The fields of `request/header` that DSH checks. It writes a new header when it resumes a session. */
import { isDeepStrictEqual } from 'node:util';
import { filterObjects, isName, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import { createFieldStage, type FieldFix } from '../model/field-fix.ts';
import type { Rule } from '../model/rule.ts';

const REASONS = new Set<unknown>(['initial', 'resume', 'change', 'series']);
const ADAPTER_DEFAULT_KEYS = new Set(['reasoningEffort', 'maxTokens']);

const defineFix = (
  field: string,
  minVersion: number,
  apply: (header: JsonObject, data: JsonObject, format: FormatDefinition) => boolean,
): FieldFix => ({
  types: ['request/header'],
  field,
  minVersion,
  isCheckedInV3: true,
  loss: 'metadata',
  apply: ({ data }, format) => apply(toObject(data.header), data, format),
});

/** Deletes `object[key]` if it is present and invalid. Returns whether it did. */
const deleteInvalid = (object: JsonObject, key: string, isValid: boolean): boolean =>
  key in object && !isValid && Reflect.deleteProperty(object, key);

function fixAdapterDefaults(header: JsonObject, _: JsonObject, { version }: FormatDefinition): boolean {
  const entries = Object.entries(toObject(header.adapterDefaults)).filter(
    ([key, marker]) => ADAPTER_DEFAULT_KEYS.has(key) && marker === true && key in toObject(header.config),
  );
  const defaults = Object.fromEntries(entries);
  const isUnchanged = isDeepStrictEqual(defaults, header.adapterDefaults);
  // The migration to v3 removes an empty object itself.
  if (entries.length === 0) return deleteInvalid(header, 'adapterDefaults', isUnchanged && version < 3);
  header.adapterDefaults = defaults;
  return !isUnchanged;
}

const FIXES: readonly FieldFix[] = [
  defineFix('system', 3, (header) => deleteInvalid(header, 'system', false)),
  defineFix('tools', 3, (header) => deleteInvalid(header, 'tools', !isDeepStrictEqual(header.tools, []))),
  defineFix('reasoningEffort', 0, ({ config }) =>
    deleteInvalid(toObject(config), 'reasoningEffort', isName(toObject(config).reasoningEffort)),
  ),
  defineFix('adapterDefaults', 0, fixAdapterDefaults),
  defineFix('startsSeries', 0, (_, data) => deleteInvalid(data, 'startsSeries', data.startsSeries === true)),
  defineFix('reason', 0, (_, data) => {
    if (REASONS.has(data.reason)) return false;
    data.reason = 'change';
    return true;
  }),
  defineFix(
    'deferLoading',
    4,
    ({ tools }) =>
      filterObjects(tools).filter((tool) => deleteInvalid(tool, 'deferLoading', tool.deferLoading === true))
        .length > 0,
  ),
];

export const requestHeadersRule = {
  findings: [],
  phase: 'content',
  requires: 'compat',
  createStage: createFieldStage(FIXES),
} satisfies Rule;
