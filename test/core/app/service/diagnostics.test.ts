import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createErrorTrace } from '../../../../core/app/protocol/error-trace.ts';
import { AppLog, MAX_APP_LOG_BYTES } from '../../../../core/app/service/app-log.ts';
import { getReleasesUrl } from '../../../../core/app/service/releases-url.ts';
import { createTempDirectory } from '../../../support/homes.ts';
import { parseLines } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { startApp } from './harness.ts';

test('the log and the diagnostics record jobs and errors, but no title, message text or path', async () => {
  const home = createTempDirectory('Secret-home');
  const { id } = makeLog(home, 'small', { title: 'Secret title', cwd: '/Secret-project' });
  const { app, fixture } = await startApp(home);
  const { api } = app.openWindow();
  const { files: logs } = await api.scan();
  await api.vacuum({ logs });
  // The error message then has the export's path, which is derived from the title.
  rmSync(fixture.downloadsDirectory, { recursive: true });
  writeFileSync(fixture.downloadsDirectory, '');
  await expect(api.exportSession({ ...logs[0]!, format: 'md' })).rejects.toMatchObject({ code: 'failed' });
  await api.reportPageError(createErrorTrace(new SyntaxError('"Secret message" is not valid JSON')));
  await expect(api.reportPageError({ name: 'Error', frames: ['Secret message'] })).rejects.toMatchObject({
    code: 'bad-request',
  });

  const logText = readFileSync((await api.getAbout()).logPath, 'utf8');
  expect(parseLines(logText)).toMatchObject([
    { event: 'start', version: '1.2.3' },
    { event: 'job', kind: 'scan', outcome: 'done' },
    { event: 'job', kind: 'vacuum', statusCounts: { vacuumed: 1 } },
    { event: 'error', source: 'api' },
    { event: 'error', source: 'page', name: 'SyntaxError' },
  ]);
  const diagnostics = await api.getDiagnostics();
  expect(diagnostics).toContain(logText.trim());
  expect(diagnostics).toContain(`Node ${process.versions.node}`);
  expect(diagnostics).not.toMatch(new RegExp(`Secret|${id}|[\\\\/]`, 'i'));
});

test('a trace has the frames and the code, and is the same for every message', async () => {
  const fragments = fc.constantFrom(
    'Secret',
    '\n',
    '    at Secret (/Secret/a.js:1:2)',
    'Error',
    ': ',
    '标题',
  );
  const messages = await fc.sample(fc.array(fragments), { seed: 1, numRuns: 200 });
  const traces = messages.map(function createTrace(parts) {
    return createErrorTrace(Object.assign(new Error(parts.join('')), { code: 'EIO' }));
  });
  expect(new Set(traces.map((trace) => JSON.stringify(trace))).size).toBe(1);
  expect(traces[0]).toMatchObject({ name: 'Error', code: 'EIO' });
  expect(traces[0]!.frames[0]).toMatch(/^createTrace diagnostics\.test\.ts:\d+:\d+$/);
});

test.each([
  ['async run (C:\\Program Files (x86)\\a b\\index.js:1:2)', 'run index.js:1:2'],
  ['file:///home/name/index.js:1:2', 'index.js:1:2'],
  ['Object.open [as read] (node:fs:1:2)', 'Object.open node:fs:1:2'],
])('the frame "%s" is logged as "%s"', (frame, expected) => {
  const error = Object.assign(new Error('text'), { stack: `Error: text\n    at ${frame}` });
  expect(createErrorTrace(error).frames).toEqual([expected]);
});

test.each([['Secret text'], [null], [{ name: 'Secret title', code: 'Secret text' }]])(
  'the thrown value %j is logged by its type',
  (value) => expect(createErrorTrace(value)).toEqual({ name: typeof value, frames: [] }),
);

test('the log rotates into one older file, and the last lines span both', async () => {
  const appLog = new AppLog(createTempDirectory());
  appLog.write({ event: 'stop' });
  for (const version of ['1', '2']) {
    writeFileSync(appLog.path, '\n'.repeat(MAX_APP_LOG_BYTES - 1));
    appLog.write({ event: 'start', version, shell: 'browser' });
  }
  appLog.write({ event: 'stop' });
  expect(readdirSync(dirname(appLog.path))).toEqual(['app.log', 'app.old.log']);
  expect(statSync(appLog.path).size).toBeLessThan(100);
  expect(parseLines((await appLog.readLastLines(3)).join('\n'))).toMatchObject([
    { version: '2' },
    { event: 'stop' },
  ]);
});

test('an unwritable log throws no error', async () => {
  const directory = createTempDirectory();
  writeFileSync(join(directory, 'logs'), '');
  const appLog = new AppLog(directory);
  appLog.write({ event: 'stop' });
  expect(await appLog.readLastLines(1)).toEqual([]);
});

test.each([
  [undefined, null],
  ['owner/name', null],
  ['https://example.com/owner/name', null],
  ['https://github.com/owner/name', 'https://github.com/owner/name/releases'],
  [{ url: 'git+https://github.com/owner/name.git' }, 'https://github.com/owner/name/releases'],
])('the repository %j has the releases URL %s', (repository, expected) => {
  expect(getReleasesUrl(repository)).toBe(expected);
});
