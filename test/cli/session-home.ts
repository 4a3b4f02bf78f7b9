import { join } from 'node:path';
import { createTempHome } from '../support/homes.ts';
import { HEADER, LogBuilder } from '../support/log-builder.ts';
import { parseLines, type Row, writeBackdatedFile, writeLog } from '../support/log-file.ts';
import { runCliInProcess } from './support.ts';

export const DAY_MS = 86_400_000;

export function writeSession(
  home: string,
  header: Row,
  ageDays: number,
  build: (builder: LogBuilder) => unknown,
) {
  const builder = new LogBuilder();
  builder.time = Date.now() - ageDays * DAY_MS;
  build(builder);
  return writeLog(home, [{ ...HEADER, createdAt: builder.time, ...header }, ...builder.rows], {
    rowsPerFrame: 1,
  });
}

/** Four sessions: `recent`, `old` (archived), `child` (a subagent of `old`) and `blank`. */
export function createSessionHome() {
  const home = createTempHome();
  const addTurn = (builder: LogBuilder) => builder.addTurn();
  const paths = {
    recent: writeSession(home, { id: 'recent', cwd: '/work/shop' }, 1, (builder) =>
      builder.addTurn().addEvent('session/title', { title: 'Fix login' }),
    ),
    old: writeSession(home, { id: 'old', cwd: 'C:\\Work\\Blog' }, 40, addTurn),
    child: writeSession(
      home,
      { id: 'child', cwd: '/work/shop', origin: 'subagent', parentSession: 'old' },
      50,
      addTurn,
    ),
    blank: writeSession(home, { id: 'blank', cwd: '/work/shop' }, 60, () => {}),
  };
  writeBackdatedFile(
    join(home, 'storages/workspace.json'),
    JSON.stringify({ global: { archivedSessionIds: ['old'] } }),
  );
  const runCli = (...args: string[]) => runCliInProcess([...args, '--home', home]);
  const readJson = async (...args: string[]) => parseLines((await runCli(...args, '--json')).stdout);
  const readIds = async (...args: string[]) => (await readJson(...args)).flatMap(({ id }) => id ?? []).sort();
  return { home, paths, runCli, readJson, readIds };
}
