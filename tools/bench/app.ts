/** The service of the built `dsh-vacuum ui`: each window action's time and longest event loop delay, and log reads while idle. */
import { statSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JobResult } from '../../core/app/protocol/api.ts';
import { createTempDirectory, findLogs } from '../../test/support/homes.ts';
import { type Bench, formatAgainstMaximum, summarizeRuns } from './support/bench.ts';
import { type MainThreadFigures, startUiProcess } from './support/ui-process.ts';

const FRAME_MS = 16;
const IDLE_MS = 5000;
const FIRST_PAGE = { offset: 0, limit: 51 };
/** The number of sessions that are moved and deleted. */
const SELECTION_SIZE = 10;

async function measureActions(home: string) {
  await using ui = await startUiProcess(home);
  const { api } = ui;
  const measurements = new Map<string, MainThreadFigures & { ms: number }>();

  async function measure<Result>(action: string, call: () => Promise<Result>) {
    const { result, ...measurement } = await ui.measureAction(call);
    measurements.set(action, measurement);
    return result;
  }
  async function measureChange(action: string, call: () => Promise<JobResult | null>) {
    const result = await measure(action, call);
    if (result?.outcome !== 'done' || result.totals.changed === 0)
      throw new Error(`${action} changed nothing: ${result?.outcome} ${result?.message ?? ''}`);
    return result;
  }

  await measure('first scan', () => api.scan());
  await measure('scan again', () => api.scan());
  await measure('refresh, unchanged', () => api.refresh());
  const rows = await measure('list sessions', () => api.listSessions());
  const logs = rows.map(({ path }) => ({ home, path }));
  const largestLog = logs[0]!;
  await measure('open a session', () => api.readPage(largestLog));
  await measure('find in it', () => api.findInSession({ ...largestLog, query: 'the' }));
  await measure('export it', () => api.exportSession({ ...largestLog, format: 'md' }));
  await measure('search, first page', () => api.searchMessages({ query: 'the' }));
  await measure('search, no match', () => api.searchMessages({ query: 'connection refused' }));
  await measure('check health', () => api.checkHealth());
  await measure('usage', () => api.getUsage());
  await measure('preview cleanup', () => api.previewCleanup());
  const { runs } = await measureChange('vacuum', () => api.vacuum({ logs }));
  await measure('refresh, vacuumed', () => api.refresh());
  await measure('history', () => api.listRuns(FIRST_PAGE));
  await measure('kept files', () => Promise.all([api.listBackups(FIRST_PAGE), api.getBackupTotals()]));
  const selection = logs.slice(-SELECTION_SIZE);
  await measureChange('delete', () => api.deleteSessions({ logs: selection }));
  const trash = await measure('list trash', () => api.listTrash(FIRST_PAGE));
  const operations = trash.map(({ key }) => ({ home, id: key }));
  await measureChange('undo the deletion', () => api.undo({ operations }));
  await measureChange('undo the vacuum', () => api.restoreRuns({ runs }));
  await measureChange('move', () => api.moveSessions({ logs: selection, to: createTempDirectory() }));
  return measurements;
}

/** Detects reads by atime: with `relatime`, a read from any thread updates an atime that is older than the mtime. */
async function countLogsReadWhileIdle(home: string) {
  const logs = findLogs(home);
  const countRead = () => logs.filter((log) => statSync(log).atimeMs > 0).length;
  for (const log of logs) utimesSync(log, 0, statSync(log).mtime);
  await using ui = await startUiProcess(home);
  await ui.api.updateSettings({ enabled: true });
  await sleep(IDLE_MS);
  const idleReadCount = countRead();
  await ui.api.scan();
  return countRead() > 0
    ? formatAgainstMaximum(idleReadCount, 0, '')
    : 'unknown: this disk keeps no access times';
}

export default async function (bench: Bench) {
  for (const input of bench.selectInputs('v4 home', '2000 v4 sessions', '20000 v4 sessions', 'incident')) {
    const runs = await bench.repeat(() => bench.withHome(input, measureActions));
    for (const action of runs[0]!.keys()) {
      const samples = runs.map((run) => run.get(action)!);
      const getMaximum = (key: keyof MainThreadFigures) => Math.max(...samples.map((sample) => sample[key]));
      bench.rows.push({
        input,
        action,
        time: `${summarizeRuns(samples).ms.toFixed(0)} ms`,
        'longest event loop delay': formatAgainstMaximum(getMaximum('maxDelayMs'), FRAME_MS, ' ms'),
        'longest iteration in CPU time': `${getMaximum('maxIterationCpuMs').toFixed(1)} ms`,
        'peak so far': `${getMaximum('peakMB')} MB`,
      });
    }
  }
  for (const input of bench.selectInputs('v4 home')) {
    const logsRead = await bench.withHome(input, countLogsReadWhileIdle);
    bench.rows.push({ input, action: 'launch and idle, schedule on', 'logs read': logsRead });
  }
}
