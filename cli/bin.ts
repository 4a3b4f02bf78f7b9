#!/usr/bin/env node
import { warmUpWorker } from './warm-up.ts';
import { watchHeapSize } from './watch-heap.ts';

// The first signal cancels the run. A second one terminates the process, which crash recovery makes safe.
const abortController = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
  process.once(signal, () => abortController.abort());

// A stderr write error cannot be reported and must not abort a run. `main` handles stdout write errors.
process.stderr.on('error', () => undefined);

async function runProcess(argv: readonly string[]): Promise<void> {
  await warmUpWorker(argv[0]);
  const [{ main }, { openStdout }, { listSystemProcesses }] = await Promise.all([
    import('./main.ts'),
    import('./output.ts'),
    import('../core/dsh/process/process-list.ts'),
  ]);
  process.exitCode = await main(argv, {
    get stdin() {
      return process.stdin;
    },
    stdout: openStdout(),
    stderr: process.stderr,
    env: process.env,
    listProcesses: listSystemProcesses,
    signal: abortController.signal,
  });
}

watchHeapSize();
void runProcess(process.argv.slice(2));
