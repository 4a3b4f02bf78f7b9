import type { Readable, Writable } from 'node:stream';
import type { ProcessLister } from '../core/dsh/process/process-list.ts';

export type Output = Writable & { readonly isTTY?: boolean; readonly columns?: number };

/** The process resources that the CLI uses. Tests and the demo inject their own. */
export interface CliEnvironment {
  readonly stdin: Readable & { readonly isTTY?: boolean };
  readonly stdout: Output;
  readonly stderr: Output;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly listProcesses: ProcessLister;
  /** Aborted on SIGINT, SIGTERM or SIGHUP. */
  readonly signal: AbortSignal;
}

export const ExitStatus = { done: 0, failed: 1, usage: 2, dshRunning: 3, interrupted: 130 } as const;
