import { fork } from 'node:child_process';
import { createBirpc } from 'birpc';

/** Starts a script that calls `serveParent`. Pending calls are rejected when it exits. */
export function forkServer<Api extends object>(script: string, args: string[], execArgv: string[]) {
  const child = fork(script, args, {
    execArgv,
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const rpc = createBirpc<Api>(
    {},
    { post: (message) => child.send(message), on: (listener) => child.on('message', listener), timeout: -1 },
  );
  child.on('exit', (code, signal) => rpc.$close(new Error(`${script} exited (${signal ?? code}).`)));
  return { child, rpc };
}

export function serveParent(api: object) {
  createBirpc(api, {
    post: (message) => process.send!(message),
    on: (listener) => process.on('message', listener),
  });
  process.on('disconnect', () => process.exit());
}
