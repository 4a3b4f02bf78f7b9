import { globSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getEffects } from '../../../../core/dsh/releases/index.ts';
import {
  FINDING_DEFINITIONS,
  getFindingDescriptions,
  RULES,
} from '../../../../core/engine/diagnosis/rules/index.ts';

const RULES_DIRECTORY = join(import.meta.dirname, '../../../../core/engine/diagnosis/rules');
const RULE_FILES = globSync('*.ts', { cwd: RULES_DIRECTORY, exclude: ['index.ts'] });

test('RULES has one entry per rule file', () => {
  expect(RULES).toHaveLength(RULE_FILES.length);
});

test.each(RULE_FILES)('%s exports one rule of RULES', async (name) => {
  const exports = Object.values(await import(join(RULES_DIRECTORY, name)));
  expect(RULES.filter((rule) => exports.includes(rule))).toHaveLength(1);
});

test('each finding kind is defined once', () => {
  expect(Object.keys(getFindingDescriptions())).toEqual(FINDING_DEFINITIONS.map(({ kind }) => kind));
});

test.each(FINDING_DEFINITIONS)('$kind has all texts, and an effect unless it is a note', (definition) => {
  const { kind, message, description, severity, defectClass } = definition;
  expect(message).toMatch(/^[A-Z].*[^.]$/);
  expect(description).toEqual({ en: expect.stringMatching(/\.$/), 'zh-CN': expect.stringMatching(/。$/) });
  // The effect of `newer-format` depends on the log's version, so `filterFindingsByTarget` sets it.
  if (severity !== 'note' && kind !== 'newer-format') expect(getEffects(defectClass)).not.toEqual({});
});
