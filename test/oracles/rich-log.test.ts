import { expect, test } from 'vitest';
import { createTempHome } from '../support/homes.ts';
import { readText } from '../support/log-file.ts';
import { continueLog, writeRichLog } from '../support/rich-log.ts';
import { loadDshSnapshot } from './loaders.ts';

const listSeeds = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

test.each([0, 1, 2, 3] as const)('DSH opens and resumes generated v%i logs', async (version) => {
  const home = createTempHome();
  for (const seed of listSeeds(6)) continueLog(writeRichLog(home, seed, { version }).path, seed);
  const snapshot = await loadDshSnapshot(home);
  expect(Object.keys(snapshot['0.1.5 resuming'])).toHaveLength(6);
  expect(Object.keys(snapshot['0.1.0'])).toHaveLength(version === 0 ? 6 : 0);
});

test('thirty seeds hold every feature that the property tests rely on', () => {
  const home = createTempHome();
  const text = listSeeds(30)
    .map((seed) => readText(writeRichLog(home, seed).path))
    .join('');
  const features = {
    fork: /"seedLength"/,
    compaction: /"compaction\/summary"/,
    pruning: /"compaction\/prune"/,
    command: /"sourceEventSeq":/,
    retry: /"llm\/retry"/,
    cancel: /"interrupted":true/,
    'call never started': /TOOL_NOT_STARTED/,
    'title in mid-stream': /-chunks".*\n\{"type":"session\/title"/,
    'attempt ending on a delta': /-chunks".*\n\{"type":"step\/end"/,
    'interleaved blocks': /"text-chunks".*\n\{"type":"reasoning-chunks"/,
    'blank first token': /"texts":\["","/,
    'negative gap': /"dt":\[-/,
    'split emoji': /\\ud83d","\\ude42/,
    'CRLF line ends': /\}\r\n/,
  };
  expect(Object.entries(features).filter(([, pattern]) => !pattern.test(text))).toEqual([]);
});
