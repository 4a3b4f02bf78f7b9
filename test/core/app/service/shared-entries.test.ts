import { expect, test } from 'vitest';
import { findLogs, shareLogEntries } from '../../../../core/dsh/home/logs.ts';
import { isShallowEqual } from '../../../../core/dsh/home/reuse-if-equal.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { startApp } from './harness.ts';
import { appendTurns, createSession } from './scenarios.ts';

test.each([
  [{ a: 1 }, { a: 1 }, true],
  [{ a: 1 }, { a: 2 }, false],
  [{ a: 1, b: 2 }, { a: 1 }, false],
  [{ a: 1 }, { b: undefined }, false],
  [{ a: {} }, { a: {} }, false],
  [undefined, {}, false],
])('isShallowEqual(%o, %o) is %s', (previous, next, expected) => {
  expect(isShallowEqual<object>(previous, next)).toBe(expected);
});

test('a listing reuses the shared entries of unchanged logs only', async () => {
  const { home, path, id } = createSession();
  makeLog(home, 'small', { seed: 2 });
  const logsByPath = new Map((await findLogs(home)).logs.map((log) => [log.path, log]));
  shareLogEntries(home, logsByPath);
  appendTurns(path, 1);
  const { logs } = await findLogs(home);
  expect(logs).toHaveLength(2);
  for (const log of logs) expect(log === logsByPath.get(log.path)).toBe(log.id !== id);
});

test('a scan replaces the rows of changed logs only', async () => {
  const { home, path, id } = createSession();
  makeLog(home, 'small', { seed: 2 });
  const { api } = await startApp(home);
  await api.scan();
  await api.scan();
  const previousRows = await api.listSessions();
  appendTurns(path, 1);
  await api.scan();
  const rows = await api.listSessions();
  expect(rows).toHaveLength(2);
  for (const row of rows) expect(previousRows.includes(row)).toBe(row.id !== id);
});
