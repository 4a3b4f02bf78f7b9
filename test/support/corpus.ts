/**
 * Text for generated logs, modelled on files of the `typescript` package, which has English prose, Chinese prose and
 * code. The sample sizes are tuned so that the output compresses like real conversations. A TypeScript upgrade may
 * change the text of generated logs, but not their ids, events or token counts.
 */
import { readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { join } from 'node:path';
import type { Random } from './random.ts';

const MODEL_TOKEN = /\s?[A-Za-z]{1,8}|\p{Script=Han}{1,2}|\s+|./gsu;
const LIBRARY_DIRECTORY = join(findPackageJSON('typescript', import.meta.url)!, '../lib');

const readLibraryFile = (name: string) => readFileSync(join(LIBRARY_DIRECTORY, name), 'utf8');

/** The distinct lines of the doc comments, without tags and links. */
function readEnglishSample() {
  const lines = readLibraryFile('lib.dom.d.ts').match(/(?<=^ +\* )[A-Z].{40,}/gm)!;
  return [...new Set(lines)].join('\n').slice(0, 100_000);
}

function readChineseSample() {
  const messages = JSON.parse(readLibraryFile('zh-cn/diagnosticMessages.generated.json'));
  return Object.values(messages).join('\n').slice(0, 35_000);
}

const readCodeSample = () => readLibraryFile('_tsc.js').slice(-700_000).replaceAll('  ', '\t');

/** `successors[i]` holds each index at which the text continues after `tokens[i - 1]` and `tokens[i]`. */
function buildMarkovModel(sample: string) {
  const tokens = sample.match(MODEL_TOKEN)!;
  const getPairEndingAt = (index: number) => `${tokens[index - 1]}${tokens[index]}`;
  const indicesByPrecedingPair = Map.groupBy(tokens.keys(), (index) => getPairEndingAt(index - 1));
  const successors = tokens.map((_, index) => indicesByPrecedingPair.get(getPairEndingAt(index)) ?? [0]);
  return { tokens, successors };
}

/** A second-order Markov chain: its output compresses like real text and has no long repeats. */
function createTokenGenerator(readSample: () => string) {
  let model: ReturnType<typeof buildMarkovModel> | undefined;
  return (random: Random, tokenCount: number) => {
    const { tokens, successors } = (model ??= buildMarkovModel(readSample()));
    let index = random.nextBelow(tokens.length);
    return Array.from({ length: tokenCount }, () => {
      const token = tokens[index]!;
      index = random.pick(successors[index]!);
      return token;
    });
  };
}

export const generateEnglish = createTokenGenerator(readEnglishSample);
export const generateChinese = createTokenGenerator(readChineseSample);
export const generateCode = createTokenGenerator(readCodeSample);
export const generateProse = (random: Random, tokenCount: number) =>
  (random.nextBoolean(0.3) ? generateChinese : generateEnglish)(random, tokenCount);
