import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOracleDirectory } from '../../oracles/install.ts';
import type { Random } from '../../support/random.ts';

const MODEL_TOKEN = / ?[A-Za-z]{1,8}|\p{Script=Han}{1,2}|\n+| ?\S/gu;
const EMOJI = [' 🙂', ' 🚀', ' ✅', ' 👩‍💻', ' 🇨🇳'];

const tokensByFileName = new Map<string, string[]>();

function loadTokens(fileName: string) {
  if (!tokensByFileName.has(fileName)) {
    const cwd = join(getOracleDirectory('real-dsh'), 'node_modules/@deepseek-ai');
    const texts = globSync(`dsh-*/${fileName}`, { cwd })
      .sort()
      .map((file) => readFileSync(join(cwd, file), 'utf8'));
    tokensByFileName.set(fileName, texts.join('\n').match(MODEL_TOKEN)!);
  }
  return tokensByFileName.get(fileName)!;
}

/** A passage from the READMEs of the installed DSH, in English or Chinese, with an emoji here and there. */
export function samplePassage(random: Random, tokenCount: number) {
  const source = loadTokens(random.nextBoolean(1 / 3) ? 'README.zh.md' : 'README.md');
  const start = random.nextBelow(source.length - tokenCount);
  return source
    .slice(start, start + tokenCount)
    .map((token) => (random.nextBoolean(1 / 150) ? random.pick(EMOJI) : token));
}
