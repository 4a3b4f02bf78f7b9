import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { forkServer } from '../support/child-rpc.ts';
import type { ChildApi } from './child-main.ts';

/** Starts a process that runs operations with fault injection. */
export function startChildProcess() {
  // Avoids stripping the sources' types again in each new process.
  process.env.NODE_COMPILE_CACHE ??= join(tmpdir(), 'compile-cache');
  const preload = ['--import', join(import.meta.dirname, 'inject.ts')];
  const { child, rpc } = forkServer<ChildApi>(join(import.meta.dirname, 'child-main.ts'), [], preload);
  const exited = once(child, 'exit');
  /** Resolves when the process has exited. */
  async function kill() {
    child.kill('SIGKILL');
    await exited;
  }
  return { run: rpc.run, kill, [Symbol.asyncDispose]: kill };
}
