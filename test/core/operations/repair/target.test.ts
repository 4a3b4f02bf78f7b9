/** The target release, payloads that a migration refuses, the preview, and renamed projects. */
import { mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { encodeProjectDirectoryName } from '../../../../core/dsh/format/directory-names.ts';
import { runCliInProcess } from '../../../cli/support.ts';
import { damageLog } from '../../../support/damage.ts';
import { createTempDirectory, createTempHome, findLogs } from '../../../support/homes.ts';
import {
  compressFrame,
  readRows,
  type Row,
  writeBackdatedFile,
  writeLog,
} from '../../../support/log-file.ts';
import { generateRichRows, type RichOptions } from '../../../support/rich-log.ts';
import { diagnoseHome, readSessionFiles, repairHome } from '../doctor/support.ts';

function createHome(options: RichOptions = {}, ...lastEvents: Row[]) {
  const rows = generateRichRows(1, { turns: 1, words: 3, unfinished: false, fork: false, ...options });
  const { seq, time } = rows.at(-1)!;
  const home = createTempHome();
  writeLog(home, [...rows, ...lastEvents.map((event, index) => ({ ...event, seq: seq + 1 + index, time }))]);
  return { home, path: findLogs(home)[0]! };
}

const TEXT = { type: 'text', text: 'House rules.' };
const createPrompt = (source: Row, content: unknown[] = [TEXT]) => ({
  type: 'user/message',
  data: { id: 'prompt', role: 'user', content, source },
  surfaceOp: 'append',
});
const INSTRUCTIONS = { kind: 'agent-instructions', form: 'instructions' };

test.each([
  ['0.1.5', { type: 'permission/preset', data: { preset: 'a', origin: 'default' } }],
  ['0.1.5', { type: 'subagent/descriptor', data: { version: 2, mode: 'one-shot', provider: 'a' } }],
  ['0.1.0', { type: 'model/selection', data: { provider: 'a', model: 'b' } }],
] as const)('a payload that only %s refuses is left alone by default: %j', async (target, event) => {
  const { home } = createHome({}, event);
  const files = readSessionFiles(home);
  expect(await repairHome(home, { compat: true })).toMatchObject([{ status: 'healthy', target: '0.4' }]);
  expect(readSessionFiles(home)).toEqual(files);
  expect(await diagnoseHome(home, { target })).toMatchObject([{ status: 'incompatible', remembered: false }]);
});

test('a format that is newer than the target is incompatible and has no remedy', async () => {
  const { stdout } = await runCliInProcess([
    'doctor',
    '--home',
    createHome({ version: 4 }).home,
    '--target',
    '0.1.5',
  ]);
  expect(stdout).toContain('newer-format');
  expect(stdout).not.toContain('--compat');
});

test('an unknown target is a usage error', async () => {
  expect(await runCliInProcess(['doctor', '--home', createTempHome(), '--target', '9'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('0.1.0, 0.1.5, 0.3, 0.4'),
  });
});

test.each([
  [0, createPrompt(INSTRUCTIONS), createPrompt({ ...INSTRUCTIONS, changes: [] })],
  [2, createPrompt({ kind: 'notes' }), createPrompt({ kind: 'plugin', plugin: 'notes' })],
  [3, createPrompt({ kind: 'plugin' }), createPrompt({ kind: 'plugin', plugin: '' })],
  [0, createPrompt({ kind: 'user' }, [{ ...TEXT, type: 'quote' }]), createPrompt({ kind: 'user' })],
  [0, { type: 'sandbox/mode', data: { mode: 'custom' } }, { data: { mode: 'read-only' } }],
  [
    2,
    { type: 'session/title', data: { title: 'Shed', messageSeqs: [], source: ['user'] } },
    { data: { title: 'Shed', messageSeqs: expect.any(Array), source: { kind: expect.any(String) } } },
  ],
  [1, { type: 'feedback/record', data: { text: 42 } }, { data: { text: '42' } }],
] as const)('--compat completes a v%i payload: %j', async (version, event, expected) => {
  const { home, path } = createHome({ version }, event);
  expect(await repairHome(home, { compat: true })).toMatchObject([{ status: 'repaired' }]);
  expect(readRows(path).at(-1)!.data).toEqual(expected.data);
  expect(await diagnoseHome(home)).toMatchObject([{ status: 'healthy' }]);
});

test('a damaged and incompatible log is previewed with its real size, and repaired in one step', async () => {
  const { home } = createHome({}, createPrompt(INSTRUCTIONS));
  damageLog(home, 'single-frame');
  expect((await runCliInProcess(['doctor', '--home', home])).stdout).toMatch(
    /To repair the damage and .* --compat/,
  );
  const files = readSessionFiles(home);
  const [preview] = await repairHome(home, { compat: true, shouldApply: false });
  expect(preview).toMatchObject({ status: 'would-repair' });
  expect(readSessionFiles(home)).toEqual(files);
  expect(await repairHome(home, { compat: true })).toMatchObject([
    { status: 'repaired', bytesAfter: preview!.bytesAfter, keptBytes: preview!.keptBytes },
  ]);
  expect(await diagnoseHome(home)).toMatchObject([{ status: 'healthy' }]);
});

test('a log that would still be refused is not converted', async () => {
  const { home } = createHome(
    {},
    { type: 'schedule/change', data: { version: 1, operation: 'pause' } },
    createPrompt(INSTRUCTIONS),
  );
  const [result] = await repairHome(home, { compat: true });
  expect(result).toMatchObject({
    status: 'incompatible',
    findings: [{ remedy: 'none' }, { remedy: 'none' }],
  });
});

test('a renamed project is offered move, and repair leaves it in place', async () => {
  const directory = join(createTempDirectory(), 'new-shop');
  mkdirSync(directory);
  const { home, path } = createHome({ version: 4, cwd: join(createTempDirectory(), 'old-shop') });
  renameSync(dirname(dirname(path)), join(home, 'sessions', encodeProjectDirectoryName(directory)));
  const files = readSessionFiles(home);
  expect(await repairHome(home)).toMatchObject([
    {
      status: 'damaged',
      cwdMissing: true,
      findings: [{ kind: 'misplaced-folder', remedy: 'move', subject: directory }],
    },
  ]);
  expect(readSessionFiles(home)).toEqual(files);
});

test('a log of millions of blank lines is refused', async () => {
  const { home, path } = createHome();
  writeBackdatedFile(path, compressFrame('\n'.repeat(10_000_000)), 'a');
  expect(await repairHome(home)).toMatchObject([{ reason: 'over-limit' }]);
});
