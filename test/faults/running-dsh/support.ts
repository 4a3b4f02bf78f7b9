import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { forkServer } from '../../support/child-rpc.ts';
import { writeRichLog } from '../../support/rich-log.ts';
import type { DshProcess } from './dsh-process.ts';

export const listWithDsh = async () => [{ pid: 4242, command: ['node', '/usr/bin/dsh', 'web'] }];

/** A small log that has enough fragments to be worth a vacuum. */
export const writeSmallLog = (home: string, seed: number, version: 0 | 1 | 2 | 3) =>
  writeRichLog(home, seed, { version, turns: 3, words: 120, unfinished: false, fork: false });

export function startDsh(home: string) {
  const { child, rpc } = forkServer<DshProcess>(join(import.meta.dirname, 'dsh-process.ts'), [home], []);
  const exited = once(child, 'exit');
  const kill = async () => void (child.kill('SIGKILL'), await exited);
  onTestFinished(kill);
  return { rpc, kill };
}
