import truncateText from 'cli-truncate';
import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { type Column, formatTable } from '../../cli/terminal/table.ts';

const COLUMNS: Column<string>[] = [
  { heading: 'TITLE', formatCell: (title) => title, maxWidth: 6 },
  { heading: '|', formatCell: () => '|' },
];

test.each([
  ['abcdef', 'abcdef  |'],
  ['abcdefg', 'abcde…  |'],
  ['修复登', '修复登  |'],
  ['修复登录', '修复…  |'],
  ['e\u0301'.repeat(6), `${'e\u0301'.repeat(6)}  |`],
  ['👩‍💻'.repeat(4), '👩‍💻👩‍💻…  |'],
])('truncates %j by terminal width, at a grapheme boundary', async (title, expectedLine) => {
  expect((await formatTable(COLUMNS, [title]))[1]).toBe(expectedLine);
});

test('all lines have the same width, within maxWidth', async () => {
  const title = fc.string({ unit: fc.constantFrom('a', ' ', '修', '🚀', 'e\u0301', '👩‍💻', '\x1b', '\n') });
  const property = fc.asyncProperty(fc.array(title), async (titles) => {
    const widths = (await formatTable(COLUMNS, titles)).map((line) => stringWidth(line));
    expect(new Set(widths).size).toBe(1);
    expect(widths[0]).toBeLessThanOrEqual('abcdef  |'.length);
  });
  await fc.assert(property, { seed: 1 });
});

test('measures every printable BMP character as string-width does', async () => {
  const characters = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter(
    (character) => /[\p{L}\p{N}\p{P}\p{S}]/u.test(character),
  );
  const lines = await formatTable(COLUMNS, characters);
  const expectedLines = characters.map(
    (character) => `${character}${' '.repeat(7 - stringWidth(character))}|`,
  );
  expect(lines.slice(1)).toEqual(expectedLines);
});

test('truncates Latin and Chinese text as cli-truncate does', async () => {
  const title = fc.string({ unit: fc.constantFrom('a', 'é', '修', '，', '“'), maxLength: 9 });
  const property = fc.asyncProperty(title, async (text) => {
    expect((await formatTable(COLUMNS, [text]))[1]!.replace(/ +\|$/, '')).toBe(truncateText(text, 6));
  });
  await fc.assert(property, { seed: 1 });
});
