/** Each generated log has a control copy that is never vacuumed. Both get the same later turns. */
import assert from 'node:assert/strict';
import { describe, expect, test } from 'vitest';
import { loadDshSnapshot } from '../../../oracles/loaders.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../../support/operations.ts';
import { copyHome, findLogs, readTexts, createTempHome } from '../../../support/homes.ts';
import { continueLog, writeRichLog, type RichOptions } from '../../../support/rich-log.ts';

const FIRST_SEED = Number(process.env.SEED ?? 1);

/** Seqs inside text are not references, so in turns added after a vacuum they stay as DSH wrote them. */
const maskQuotedSeqs = (text: string) =>
  text.replace(/(?<="interrupted-tool-result-\w+-)\d+|(?<=human messages:\\n\[\{\\"seq\\":)\d+/g, 'N');

function createHomePair(count: number, options: RichOptions) {
  const home = createTempHome();
  for (let seed = FIRST_SEED; seed < FIRST_SEED + count; seed++) writeRichLog(home, seed, options);
  return { home, controlHome: copyHome(home) };
}

const CASES: [string, number, RichOptions][] = [
  ['v0', 30, {}],
  ['plain v0', 10, { container: 'plain' }],
  ['v0 with range pairs', 10, { ranges: true }],
  ['v1', 6, { version: 1, ranges: true }],
  ['v2', 6, { version: 2, words: 200 }],
  ['v3', 20, { version: 3 }],
];

describe.each(CASES)('%s', (_name, count, options) => {
  const loadSnapshot = (home: string) =>
    loadDshSnapshot(home, { allowRefusals: options.ranges && !options.version });

  async function vacuumAndAssertJoined(home: string) {
    const { files } = assertStatuses(await vacuumAll(home), 'vacuumed', 'below-threshold');
    const joined = files.filter(({ status, lossless }) => status === 'vacuumed' && !lossless);
    expect(files.filter(({ lossless }) => lossless)).toEqual([]);
    expect(joined.length).toBeGreaterThan(count / 2);
  }

  test('the DSH snapshot is equal after a vacuum, and restore reproduces every byte of text', async () => {
    const { home, controlHome } = createHomePair(count, options);
    await vacuumAndAssertJoined(home);
    expect(await loadSnapshot(home)).toEqual(await loadSnapshot(controlHome));
    assertStatuses(await restoreHome(home), 'restored', 'nothing-to-restore');
    assert.deepEqual(readTexts(home), readTexts(controlHome));
  });

  test('rounds of vacuum, continue and restore lose no turn', async () => {
    const { home, controlHome } = createHomePair(count, options);
    const continueBoth = (round: number) => {
      for (const path of [home, controlHome].flatMap(findLogs))
        continueLog(path, round, { turns: 2, ranges: options.ranges });
    };
    const restoreAndCompare = async () => {
      assertStatuses(await restoreHome(home), 'restored', 'nothing-to-restore');
      const expected = readTexts(controlHome);
      for (const [path, text] of Object.entries(readTexts(home))) {
        expect(maskQuotedSeqs(text).split('\n'), path).toEqual(maskQuotedSeqs(expected[path]!).split('\n'));
      }
    };

    for (const round of [1, 2, 3]) {
      await vacuumAndAssertJoined(home);
      continueBoth(round);
    }
    const expectedSnapshot = await loadSnapshot(controlHome);
    expect(await loadSnapshot(home)).toEqual(expectedSnapshot);
    await restoreAndCompare();
    expect(await loadSnapshot(home)).toEqual(expectedSnapshot);

    await vacuumAndAssertJoined(home);
    continueBoth(4);
    await restoreAndCompare();
  });
});
