import type { Random } from '../random.ts';

const WORDS = [
  ...'the log of every session grows with each token that the model streams to disk'
    .split(' ')
    .map((w) => ` ${w}`),
  ...[
    '会话',
    '日志',
    '压缩，',
    '恢复。',
    ' 🙂',
    '👩‍💻',
    '🇨🇳',
    'é',
    '\n',
    '\r\n',
    '\n\n',
    '\t',
    '  ',
    '\u00a0',
    '\u3000',
  ],
  // These break a byte-level JSON scanner that ignores escapes.
  ...[
    '"',
    '\\',
    '\\"',
    '\\u0041',
    '\u0000',
    '\u001b[0m',
    '\u2028',
    '\ufeff',
    '","',
    '"]}}',
    '"seq":7,',
    '</b>',
  ],
];

const BLANK_PREFIXES = [[], [], [''], ['', ''], ['\n'], ['', ' ', '\n\n'], ['\u3000', '']];

export const generateEdgeCaseText = (random: Random, words: number) =>
  Array.from({ length: words }, () => random.pick(WORDS)).join('');

/** Splits at any UTF-16 code unit, so an emoji may be split in two. Some pieces are empty. */
export function splitIntoTokens(random: Random, text: string) {
  const tokens: string[] = [];
  for (let offset = 0; offset < text.length; offset += tokens.at(-1)!.length) {
    tokens.push(text.slice(offset, offset + (random.nextBoolean(0.04) ? 0 : random.nextBetween(1, 7))));
  }
  return tokens;
}

/** Often starts with empty or blank tokens, and sometimes has nothing else. */
export const generateStreamedText = (random: Random, words: number) => [
  ...random.pick(BLANK_PREFIXES),
  ...(random.nextBoolean(0.05)
    ? ['', ' ']
    : splitIntoTokens(random, generateEdgeCaseText(random, random.nextAround(words)))),
];
