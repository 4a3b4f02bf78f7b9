import { expect, test } from 'vitest';
import { en } from '../../core/app/protocol/i18n/en/index.ts';
import { zhCN } from '../../core/app/protocol/i18n/zh-CN/index.ts';

function flattenTexts(texts: object, prefix = ''): [key: string, text: string][] {
  return Object.entries(texts).flatMap(([key, value]) =>
    typeof value === 'string'
      ? [[prefix + key, value] as [string, string]]
      : flattenTexts(value, `${prefix}${key}.`),
  );
}

const getPlaceholders = (texts: object) =>
  Object.fromEntries(
    flattenTexts(texts)
      .filter(([key]) => !key.endsWith('_one'))
      .map(([key, text]) => [key, text.match(/{{.*?}}/g)?.sort()]),
  );

// The compiler checks the keys, but not the placeholders inside the texts.
test('each Chinese text takes the same values as the English one', () => {
  expect(getPlaceholders(zhCN)).toEqual(getPlaceholders(en));
});

test('no text is left in English but names and symbols', () => {
  const untranslated = flattenTexts(zhCN).filter(
    ([, text]) => /\b[a-z]{3,}\b/.test(text.replace(/{{.*?}}/g, '')) && !/\p{Script=Han}/u.test(text),
  );
  expect(untranslated).toEqual([]);
});
