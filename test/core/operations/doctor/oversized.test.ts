import { expect, test } from 'vitest';
import { createTempHome } from '../../../support/homes.ts';
import { type Row, writeLog } from '../../../support/log-file.ts';
import { generateRichRows } from '../../../support/rich-log.ts';
import { diagnoseHome } from './support.ts';

const FRAGMENTS_PER_ROW = 10_000;

function createHome(version: 0 | 4, createLaterRows: (firstSeq: number) => Row[]) {
  const rows = generateRichRows(1, { version, turns: 1, words: 3, unfinished: false, fork: false });
  const home = createTempHome();
  writeLog(home, [...rows, ...createLaterRows(rows.at(-1)!.seq + 1)]);
  return home;
}

/** An unfinished turn with 200,000 fragments, after `events`. */
const createFragmentRows =
  (...events: Row[]) =>
  (firstSeq: number): Row[] => {
    const step = { turn: 2, step: 1 };
    const starts = [...events, { type: 'turn/start', data: { turn: 2 } }, { type: 'step/start', data: step }];
    const texts = Array<string>(FRAGMENTS_PER_ROW).fill('a');
    const data = { ...step, index: 0, dt: Array<number>(FRAGMENTS_PER_ROW - 1).fill(0), texts };
    return [
      ...starts.map((event, index) => ({ ...event, seq: firstSeq + index, time: 1 })),
      ...Array.from({ length: 20 }, (_, index) => ({
        type: 'text-chunks',
        seq0: firstSeq + starts.length + index * FRAGMENTS_PER_ROW,
        time0: 1,
        data,
      })),
    ];
  };

/** Log-only events with 20 MB of text. */
const createLargeRows = (firstSeq: number): Row[] =>
  Array.from({ length: 20 }, (_, index) => ({
    type: 'feedback/record',
    seq: firstSeq + index,
    time: 1,
    data: { text: 'a'.repeat(1e6) },
  }));

test('200,000 fragments are oversized for DSH 0.1.5 but not for the default target', async () => {
  const home = createHome(0, createFragmentRows());
  expect(await diagnoseHome(home)).toMatchObject([{ status: 'healthy' }]);
  expect(await diagnoseHome(home, { target: '0.1.5' })).toMatchObject([
    { status: 'oversized', findings: [{ remedy: 'vacuum' }] },
  ]);
});

test('20 MB of text is oversized only if it must be migrated, and a vacuum is not advised', async () => {
  expect(await diagnoseHome(createHome(4, createLargeRows))).toMatchObject([{ status: 'healthy' }]);
  expect(await diagnoseHome(createHome(0, createLargeRows))).toMatchObject([
    { status: 'oversized', findings: [{ remedy: 'none' }] },
  ]);
});

test('the finding names the plugin event that prevents joining, and the command that removes it', async () => {
  const home = createHome(0, createFragmentRows({ type: 'example/usage', data: {} }));
  const [diagnosis] = await diagnoseHome(home, { target: '0.1.5' });
  expect(diagnosis!.findings.find(({ kind }) => kind === 'oversized')!.message).toMatch(
    /example\/usage .*repair --compat/,
  );
});
