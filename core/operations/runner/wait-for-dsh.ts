import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CancelledError } from '../../base/workers/control.ts';
import { findLogs } from '../../dsh/home/logs.ts';
import { describeHeldLock, findDsh } from '../../dsh/process/dsh-presence.ts';
import { findLockedSession } from '../../dsh/process/session-lock.ts';
import type { RunContext } from '../../transaction/guard/context.ts';

const POLL_INTERVAL_MS = 1000;

/** Resolves when DSH has exited, or when its exit cannot be observed. Rejects with `CancelledError` on abort. */
export async function waitForDshExit(context: RunContext): Promise<void> {
  let previousMessage: string | undefined;
  for (
    let message = await describeRunningDsh(context);
    message;
    message = await describeRunningDsh(context)
  ) {
    if (message !== previousMessage) context.onWait?.(`Waiting for DSH to exit. ${message}`);
    previousMessage = message;
    await sleep(POLL_INTERVAL_MS, undefined, { signal: context.signal }).catch(() => {
      throw new CancelledError();
    });
  }
}

async function describeRunningDsh({ home, listProcesses }: RunContext): Promise<string | undefined> {
  const presence = await findDsh(home, listProcesses);
  if (presence.state === 'running') return presence.message;
  // Of the unknown states, only a hidden process ends by itself. The caller's check reports the others.
  if (presence.state === 'unknown') return presence.cause === 'hidden-process' ? presence.message : undefined;
  const directory = await findLockedSession((await findLogs(home)).lockableDirectories);
  return directory && describeHeldLock(basename(directory));
}
