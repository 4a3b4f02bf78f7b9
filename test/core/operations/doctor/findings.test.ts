import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runDoctor } from '../../../../core/operations/doctor/run-doctor.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { createTestContext } from '../../../support/context.ts';
import { damageLog } from '../../../support/damage.ts';
import { createTempHome } from '../../../support/homes.ts';
import {
  compressFrame,
  parseLines,
  readFrames,
  readRows,
  splitFrames,
  writeBackdatedFile,
} from '../../../support/log-file.ts';
import { getFirstSeq } from '../../../support/seqs.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { diagnoseHome, listFindingKinds } from './support.ts';

function createSmallHome() {
  const home = createTempHome();
  return { home, ...makeLog(home) };
}

test('a gap is reported with its frame, byte, line and seqs, its effects and its loss', async () => {
  const { home, path } = createSmallHome();
  const frames = splitFrames(readFileSync(path));
  const rows = readFrames(path).map((frame) => parseLines(frame.toString()));
  const frameIndex = rows.findIndex((batch) => batch.some(({ type }) => type === 'tool/result'));
  writeBackdatedFile(path, Buffer.concat(frames.toSpliced(frameIndex, 1)));

  const [expectedSeq, actualSeq] = [
    getFirstSeq(rows[frameIndex]![0]!),
    getFirstSeq(rows[frameIndex + 1]![0]!),
  ];
  const offset = Buffer.concat(frames.slice(0, frameIndex)).length;
  expect((await diagnoseHome(home))[0]!.findings).toMatchObject([
    {
      kind: 'seq-gap',
      place: {
        frame: frameIndex,
        offset,
        line: rows.slice(0, frameIndex).flat().length + 1,
        expectedSeq,
        actualSeq,
      },
      effects: { '0.1.0': 'refuses', '0.1.5': 'refuses' },
      remedy: 'rewrite',
      loss: 'damaged-part',
      lostEvents: actualSeq - expectedSeq,
    },
  ]);
});

test('an unchanged log is decoded once, a changed one again', async () => {
  const { home, path } = createSmallHome();
  damageLog(home, 'bit-flip');
  const [first] = await diagnoseHome(home);
  expect(first).toMatchObject({ status: 'damaged', remembered: false });
  expect(await diagnoseHome(home)).toEqual([{ ...first, remembered: true }]);

  appendFileSync(path, Buffer.alloc(64));
  expect(listFindingKinds(await diagnoseHome(home))).toEqual(['bad-frame', 'zero-tail']);
});

test('the run log gets the findings and none of the conversation', async () => {
  const { home, path } = createSmallHome();
  const prompt = readRows(path).find(({ type }) => type === 'user/message')!.data.content[0].text;
  appendFileSync(
    path,
    compressFrame(
      `${JSON.stringify({ type: prompt, seq: 1, time: 1, data: {}, surfaceOp: 'append' })}\n${prompt}\n`,
    ),
  );
  await diagnoseHome(home);
  const runLog = readFileSync(join(home, 'logs/session-vacuum.jsonl'), 'utf8');
  expect(listFindingKinds(parseLines(runLog).filter(({ mark }) => mark === 'file') as any)).toEqual(
    expect.arrayContaining(['bad-event', 'bad-row']),
  );
  expect(runLog).not.toContain(JSON.stringify(prompt).slice(1, 25));
  expect(runLog).not.toContain('small 1');
});

test('the doctor works while DSH runs', async () => {
  const listProcesses = async () => [{ pid: 4242, command: ['node', '/usr/local/bin/dsh', 'web'] }];
  const report = await runDoctor(createTestContext(createSmallHome().home, { listProcesses }));
  expect(report).toMatchObject({ outcome: 'done', files: [{ status: 'healthy' }] });
});

test('a log that is too new, or past a limit, is reported with its reason', async () => {
  const { home, path } = createSmallHome();
  writeFileSync(path.replace('session.jsonl', 'session.v9.jsonl'), 'unknown');
  const nested = makeLog(home, 'small', { seed: 2 });
  appendFileSync(nested.path, compressFrame(`${'['.repeat(100_000)}\n`));
  expect((await diagnoseHome(home)).map(({ reason }) => reason).sort()).toEqual([
    'future-version',
    'future-version',
    'over-limit',
  ]);
});

test('the command line explains a finding, and its exit status tells damage from incompatibility', async () => {
  const [damaged, incompatible] = [createSmallHome().home, createSmallHome().home];
  damageLog(damaged, 'single-frame');
  damageLog(incompatible, 'range-seqs');
  const result = await runCliInProcess(['doctor', '--home', damaged]);
  expect(result.status).toBe(1);
  expect(result.stdout).toContain('DSH 0.4 omits this session from its list');
  expect(await runCliInProcess(['doctor', '--home', incompatible, '--target', 'v0.1.0-rc.8'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('repair --compat --target 0.1.0'),
  });

  expect((await runCliInProcess(['repair', '--home', damaged])).stdout).toContain('would-repair');
  expect((await runCliInProcess(['doctor', '--home', damaged])).status).toBe(1);
  expect((await runCliInProcess(['repair', '--home', damaged, '--all', '--yes'])).status).toBe(0);
  expect((await runCliInProcess(['doctor', '--home', damaged])).status).toBe(0);
});
