/** The app's own reader must close a log before a job replaces it. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startService } from '../../core/app/service/service.ts';
import { createReader } from '../../core/engine/conversation/reader.ts';
import { createTempDirectory } from '../support/homes.ts';
import { readText } from '../support/log-file.ts';
import { createHomeWithSession, listTransientFiles, waitUntil } from './support/logs.ts';
import { isFileOpen } from './support/processes.ts';

/** Large enough that an export keeps it open for several polls. */
function createLargeLog() {
  const { home, path } = createHomeWithSession({ turns: 100, words: 200, rowsPerFrame: 20 });
  return { file: path, log: { home, path: relative(home, path).replaceAll('\\', '/') } };
}

test('releaseLogs closes a log during an export, a search and a prefetch, which then complete', async ({
  signal,
}) => {
  const { file, log } = createLargeLog();
  const reader = createReader();
  await using _cleanup = { [Symbol.asyncDispose]: () => reader.close() };
  const directory = createTempDirectory();
  let isExported = false;
  const exporting = reader.exportLog({ ...log, format: 'md', directory }).finally(() => (isExported = true));
  const requests = [reader.findText({ ...log, query: 'e' }), reader.prefetch([log])];
  await waitUntil(() => readdirSync(directory).length > 0, signal);
  {
    using _release = await reader.releaseLogs(log.home);
    assert.deepEqual({ isOpen: isFileOpen(file), isExported }, { isOpen: false, isExported: false });
  }
  const [{ path }] = await Promise.all([exporting, ...requests]);
  const reference = await reader.exportLog({ ...log, format: 'md', directory });
  assert.deepEqual(readFileSync(path), readFileSync(reference.path));
});

test('the app defers exports while it vacuums their session, and can undo the vacuum', async ({ signal }) => {
  const { file, log } = createLargeLog();
  const originalText = readText(file);
  const [configDirectory, downloadsDirectory] = [createTempDirectory(), createTempDirectory()];
  writeFileSync(join(configDirectory, 'config.json'), JSON.stringify({ homes: [log.home] }));
  let lateExport: Promise<unknown> | undefined;
  let filesCreatedDuringJob: Set<string> | undefined;
  // A listing while the new file is staged is the check before the rename. Request another export at that point.
  const listProcesses = async () => {
    if (lateExport || listTransientFiles(log.home).length === 0) return [];
    const previousFiles = new Set(readdirSync(downloadsDirectory));
    lateExport = api.exportSession({ ...log, format: 'jsonl' });
    await sleep(3000);
    filesCreatedDuringJob = new Set(readdirSync(downloadsDirectory)).difference(previousFiles);
    return [];
  };
  const { api, close } = await startService({
    version: '1.2.3',
    configDirectory,
    downloadsDirectory,
    locales: ['en'],
    listProcesses,
    now: Date.now,
  });
  await using _cleanup = { [Symbol.asyncDispose]: close };
  await api.refresh();

  const exporting = api.exportSession({ ...log, format: 'md' });
  await waitUntil(() => readdirSync(downloadsDirectory).length > 0, signal);
  await api.prefetch({ logs: [log] });
  assert.partialDeepStrictEqual(await api.vacuum({ logs: [log] }), { statusCounts: { vacuumed: 1 } });
  assert.deepEqual(filesCreatedDuringJob, new Set());
  await Promise.all([exporting, lateExport]);
  assert.equal(readdirSync(downloadsDirectory).length, 2);

  const [{ run }] = await api.listRuns();
  await api.restoreRuns({ runs: [{ home: log.home, run }] });
  assert.equal(readText(file), originalText);
});
