import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { readJsonFile } from '../../../../core/base/fs/json-file.ts';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../../../core/store/settings/schema.ts';
import { findLatestCorruptFile } from '../../../../core/base/fs/corrupt-file.ts';
import { openSettingsStore } from '../../../../core/store/settings/store.ts';
import { createTempDirectory } from '../../../support/homes.ts';

vi.mock('../../../../core/base/fs/json-file.ts', { spy: true });

const SAMPLE = readFileSync(
  join(import.meta.dirname, '../../../fixtures/settings/config-0.1.0.json'),
  'utf8',
);
const { version, ...SAMPLE_SETTINGS } = JSON.parse(SAMPLE);

function createStore(content?: string | Buffer) {
  const directory = join(createTempDirectory(), 'DSH Vacuum');
  const store = openSettingsStore({ directory });
  if (content !== undefined) {
    mkdirSync(directory);
    writeFileSync(store.path, content);
  }
  return { directory, store, readStoredJson: () => JSON.parse(readFileSync(store.path, 'utf8')) };
}

test('a fresh install has the schedule off and dryRun on', () => {
  expect(DEFAULT_SETTINGS).toEqual({
    enabled: false,
    dryRun: true,
    schedule: { dayOfWeek: 0, hour: 3, minute: 0 },
    startDelayMs: 20_000,
    minIntervalMs: 21_600_000,
    liveWindowMs: 600_000,
    minChunkRows: 2000,
    minRatio: 0.25,
    minSavingBytes: 262_144,
    maxFilesPerRun: 0,
    keepOriginal: false,
    trashRetentionDays: 30,
    logFile: 'logs/session-vacuum.jsonl',
    homes: [],
    language: 'system',
    target: 'latest',
    openAtLogin: false,
  });
});

describe('reading', () => {
  test('without a file returns the defaults and creates nothing', async () => {
    const { directory, store } = createStore();
    expect(await store.read()).toEqual({ settings: DEFAULT_SETTINGS, unknownKeys: [] });
    expect(existsSync(directory)).toBe(false);
  });

  test.each([
    ['as release 0.1.0 wrote it', SAMPLE],
    ['with a BOM', `\uFEFF${SAMPLE}`],
    ['in UTF-16, from PowerShell', Buffer.from(`\uFEFF${SAMPLE}`, 'utf16le')],
    ['in big-endian UTF-16', Buffer.from(`\uFEFF${SAMPLE}`, 'utf16le').swap16()],
    ['with CRLF', SAMPLE.replaceAll('\n', '\r\n')],
    ['with blank lines around it', `\n\n${SAMPLE}\n \n`],
  ])('a file %s', async (_, content) => {
    const { store, readStoredJson } = createStore(content);
    expect(await store.read()).toEqual({
      settings: { ...DEFAULT_SETTINGS, ...SAMPLE_SETTINGS },
      unknownKeys: [],
    });
    await store.update({ minRatio: 0.1 });
    expect(readStoredJson()).toEqual({ version, ...SAMPLE_SETTINGS, minRatio: 0.1 });
  });

  test('rereads the file and reports unknown keys', async () => {
    const { store } = createStore('{}');
    await store.read();
    writeFileSync(store.path, '{"enabled":true,"keeporiginal":true,"schedule":{"day":2}}');
    expect(await store.read()).toEqual({
      settings: { ...DEFAULT_SETTINGS, enabled: true },
      unknownKeys: ['keeporiginal', 'schedule.day'],
    });
  });
});

describe('an invalid file', () => {
  test.concurrent.for<[string, string | Buffer, string]>([
    ['empty', '', 'not valid JSON'],
    ['a trailing comma', '{"enabled":true,}', 'not valid JSON'],
    ['a list', '[]', 'one JSON object'],
    ['a quoted flag', '{"dryRun":"false"}', '"dryRun" must be true or false'],
    ['a negative window', '{"liveWindowMs":-1}', '"liveWindowMs" must be a whole number'],
    [
      'a percentage',
      '{"minRatio":25}',
      '"minRatio" must be a number from 0 to 1, without quotes (received 25)',
    ],
    ['hour 24', '{"schedule":{"hour":24}}', '"schedule.hour" must be a whole number from 0 to 23'],
    ['a list as the schedule', '{"schedule":[]}', '"schedule" must be an object'],
    ['single backslashes', String.raw`{"homes":["C:\temp\new"]}`, 'write each \\ of a path as'],
    ['a relative home', '{"homes":["dsh"]}', '"homes.0" must be a full path'],
    ['a run log among the sessions', '{"logFile":"sessions/p/run.jsonl"}', '"sessions" directory'],
    ["a run log in DSH's own file", '{"logFile":"settings.yaml"}', 'must end in .jsonl'],
    ['GBK', Buffer.from('{"homes":["/\xb9\xa4"]}', 'latin1'), 'not valid JSON in UTF-8'],
    ['too large', ' '.repeat(2 ** 20 + 1), 'limit of 1 MiB'],
  ])('is renamed unchanged, and the cause is reported: %s', async ([, content, cause], { expect }) => {
    const { store } = createStore(content);
    const { settings, problem } = await store.read();
    expect(settings).toEqual(DEFAULT_SETTINGS);
    expect(problem?.message).toContain(cause);
    expect(readFileSync(problem!.corruptFilePath!).equals(Buffer.from(content))).toBe(true);
    expect(existsSync(store.path)).toBe(false);
  });

  test('is reported to every later reader until it is moved back or deleted', async () => {
    const { directory, store } = createStore('{"keepOriginal":true,}');
    const first = await store.read();
    expect(await openSettingsStore({ directory }).read()).toEqual(first);

    writeFileSync(first.problem!.corruptFilePath!, '{"keepOriginal":true}');
    renameSync(first.problem!.corruptFilePath!, store.path);
    expect(await store.read()).toEqual({
      settings: { ...DEFAULT_SETTINGS, keepOriginal: true },
      unknownKeys: [],
    });

    writeFileSync(store.path, '{');
    rmSync((await store.read()).problem!.corruptFilePath!);
    expect((await store.read()).problem).toBeUndefined();
  });

  test('fails the update that finds it, and never overwrites an earlier renamed file', async () => {
    const { directory, store } = createStore('first');
    await expect(store.update({ enabled: true })).rejects.toThrow('config.broken-1.json');
    await store.update({});
    expect((await store.read()).problem).toBeUndefined();
    writeFileSync(store.path, 'second');
    await store.read();
    expect(await findLatestCorruptFile(join(directory, 'state.json'))).toBeUndefined();
    expect(readdirSync(directory).map((name) => readFileSync(join(directory, name), 'utf8'))).toEqual([
      'first',
      'second',
    ]);
  });

  test('that an editor is still writing is read again, not renamed', async () => {
    const { store } = createStore('');
    // The editor finishes writing just after the first read has failed.
    vi.mocked(readJsonFile).mockImplementationOnce((...args) =>
      readJsonFile(...args).finally(() => writeFileSync(store.path, SAMPLE)),
    );
    expect(await store.read()).toEqual({
      settings: { ...DEFAULT_SETTINGS, ...SAMPLE_SETTINGS },
      unknownKeys: [],
    });
  });

  test('that cannot be read is not renamed, and blocks updates', async () => {
    const { store } = createStore();
    mkdirSync(store.path, { recursive: true });
    expect((await store.read()).problem).toEqual({ message: expect.stringContaining('not a regular file') });
    await expect(store.update({})).rejects.toThrow('not a regular file');
  });
});

describe('updating', () => {
  test('stores only the patched keys, with mode 0600', async () => {
    const { store, readStoredJson } = createStore();
    expect(await store.update({ enabled: true, dryRun: undefined })).toEqual({
      ...DEFAULT_SETTINGS,
      enabled: true,
    });
    expect(readStoredJson()).toEqual({ version: 1, enabled: true });
    if (process.platform !== 'win32') expect(statSync(store.path).mode & 0o777).toBe(0o600);
  });

  test("preserves a later release's keys and concurrent updates", async () => {
    const { store, readStoredJson } = createStore(
      '{"version":2,"a.b":[1],"schedule":{"hour":9,"zone":"UTC"}}',
    );
    await Promise.all([store.update({ schedule: { minute: 5 } }), store.update({ language: 'en' })]);
    expect(readStoredJson()).toEqual({
      version: 2,
      'a.b': [1],
      schedule: { hour: 9, zone: 'UTC', minute: 5 },
      language: 'en',
    });
  });

  test.each<[any, string]>([
    [{ minRatio: NaN }, '"minRatio"'],
    [{ startDelayMs: 2 ** 31 }, '"startDelayMs"'],
    [{ schedule: null }, '"schedule"'],
    [{ colour: 'red' }, '"colour" is not a setting'],
  ])('refuses %o', async (patch, cause) => {
    const { store } = createStore(SAMPLE);
    await expect(store.update(patch)).rejects.toThrow(cause);
    expect(readFileSync(store.path, 'utf8')).toBe(SAMPLE);
  });
});

test('watch reports the file being created, then becoming invalid', async () => {
  const { directory, store } = createStore();
  const onChange = vi.fn();
  onTestFinished(store.watch(onChange));
  await store.read();

  await openSettingsStore({ directory }).update({ language: 'zh-CN' });
  await expect.poll(() => onChange.mock.lastCall?.[0].settings.language, { timeout: 20_000 }).toBe('zh-CN');
  writeFileSync(store.path, '{,}');
  await expect
    .poll(() => onChange.mock.lastCall?.[0].problem?.message, { timeout: 20_000 })
    .toContain('not valid JSON');
  expect(onChange).toHaveBeenCalledTimes(2);
});

test('watch reports the deletion of a renamed invalid file', async () => {
  const { store } = createStore('{');
  const { problem } = await store.read();
  const onChange = vi.fn();
  onTestFinished(store.watch(onChange));
  await store.read();
  rmSync(problem!.corruptFilePath!);
  await expect
    .poll(() => onChange.mock.lastCall, { timeout: 20_000 })
    .toEqual([{ settings: DEFAULT_SETTINGS, unknownKeys: [] }]);
});

test('an invalid value has a code and a range, in an update and in the file', async () => {
  const issues = [{ key: 'schedule.hour', code: 'not-integer', range: { min: 0, max: 23 }, received: '24' }];
  await expect(createStore().store.update({ schedule: { hour: 24 } })).rejects.toMatchObject({ issues });
  expect((await createStore('{"schedule":{"hour":24}}').store.read()).problem?.issues).toEqual(issues);
});
