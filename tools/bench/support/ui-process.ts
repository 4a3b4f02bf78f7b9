import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { createClient } from '../../../test/core/app/service/client.ts';
import { BUILT_CLI, createCliEnvironment } from '../../../test/support/built-cli.ts';
import { createTempDirectory } from '../../../test/support/homes.ts';

/** Long enough for the monitor's timer to record the action's last event loop iteration. */
const MONITOR_DELAY_MS = 10;

export interface MainThreadFigures {
  maxDelayMs: number;
  /** Unlike `maxDelayMs`, it excludes the time in which the thread waited for a core or the disk. */
  maxIterationCpuMs: number;
  /** Of the process, since its start. */
  peakMB: number;
}

/** Starts the built `dsh-vacuum ui` on `home`, and connects to it as a window does. */
export async function startUiProcess(home: string) {
  const userDirectory = createTempDirectory('user');
  const child = fork(BUILT_CLI, ['ui', '--no-open', '--home', home], {
    execArgv: ['--import', import.meta.resolve('./report-event-loop.js')],
    env: { ...createCliEnvironment(), HOME: userDirectory, USERPROFILE: userDirectory },
    silent: true,
  });
  const exited = once(child, 'exit');
  const stderr = text(child.stderr!);
  const { value: url } = await createInterface(child.stdout!)[Symbol.asyncIterator]().next();
  if (!url) throw new Error(`dsh-vacuum ui printed no URL:\n${await stderr}`);
  const { host, origin, search } = new URL(url);
  const socket = new WebSocket(`ws://${host}/rpc${search}`, { origin });
  await once(socket, 'open');
  const { api } = createClient({
    post: (message) => socket.send(message),
    onMessage: (listener) => socket.on('message', (data) => listener(String(data))),
  });

  async function readFigures(): Promise<MainThreadFigures> {
    await sleep(MONITOR_DELAY_MS);
    child.send('report');
    return (await once(child, 'message'))[0];
  }

  return {
    url: url as string,
    api,
    async measureAction<Result>(action: () => Promise<Result>) {
      await readFigures();
      const started = performance.now();
      const result = await action();
      return { result, ms: performance.now() - started, ...(await readFigures()) };
    },
    async [Symbol.asyncDispose]() {
      socket.close();
      child.kill();
      await exited;
    },
  };
}
