/** Times the window's calls on a home's largest log, in a fresh process whose threads have started but read nothing. */
import { findLogs } from '../../../core/dsh/home/logs.ts';
import { createReader } from '../../../core/engine/conversation/reader.ts';

const [home, ...steps] = process.argv.slice(2) as [string, ...string[]];
const log = { home, path: (await findLogs(home)).logs[0]!.path };
const reader = createReader();
await reader.prefetch([{ home, path: 'sessions/no/such/session.jsonl' }]);

let before: string | undefined;
const calls: Record<string, () => Promise<unknown>> = {
  page: async () => (before = (await reader.readPage(log)).messages[0]!.cursor),
  earlier: () => reader.readPage({ ...log, before }),
  header: () => reader.readHeader(log),
  find: () => reader.findText({ ...log, query: 'the' }),
};

const times: Record<string, number> = {};
for (const step of steps) {
  const started = performance.now();
  await calls[step]!();
  times[step] = performance.now() - started;
}
console.log(JSON.stringify(times));
await reader.close();
