import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { getErrorCode } from '../../base/errors/system-errors.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { mightBeDsh } from './identify-dsh.ts';
import { parsePsListing } from './parse-process-list.ts';
import { listWindowsProcesses, loadProcessApi } from './windows-processes.ts';

export interface ProcessInfo {
  readonly pid: number;
  /**
   * The program and its arguments; one string where the system has joined them with spaces.
   * It may hold keys and prompts: never log, store or show it.
   */
  readonly command: readonly string[] | string;
  /** The system gave the program's name and withheld its arguments. */
  readonly argumentsHidden?: boolean;
  /** Windows only, with `argumentsHidden`: the file name of the parent's program, if it is still running. */
  readonly parentName?: string;
  /** Windows only: the process is in another login session, and so has another `Local\` namespace of locks. */
  readonly isInOtherLoginSession?: boolean;
}

/** Rejects when the list is unavailable or known to be incomplete. */
export type ProcessLister = () => Promise<readonly ProcessInfo[]>;

/** A comma-separated list of pids and parent program names, for hidden processes that the user knows are not DSH. */
export const IGNORED_PROCESSES_VARIABLE = 'DSH_VACUUM_IGNORE_PROCESSES';

const PS_TIMEOUT_MS = 30_000;
const PS_OUTPUT_BYTES = 256 * 1024 * 1024;
const SECOND_LISTING_DELAY_MS = 250;

export const listSystemProcesses: ProcessLister = async () => {
  const processes = await resolveHiddenProcesses(
    () => listPlatformProcesses(process.platform),
    process.env[IGNORED_PROCESSES_VARIABLE],
  );
  if (!processes.some(({ pid }) => pid === process.pid))
    throw new Error(`none of the ${processes.length} listed processes has the current pid ${process.pid}`);
  return processes;
};

/**
 * Clears `argumentsHidden` for this process and for the runtimes in `ignoredProcesses`. If a hidden runtime
 * remains, lists once more, because the arguments of a process that is starting or exiting are unreadable too.
 */
export async function resolveHiddenProcesses(
  listProcesses: ProcessLister,
  ignoredProcesses = '',
): Promise<readonly ProcessInfo[]> {
  const ignoredKeys = new Set(ignoredProcesses.split(',').map((key) => key.trim().toLowerCase()));
  ignoredKeys.add(String(process.pid)).delete('');
  const isIgnored = (info: ProcessInfo): boolean =>
    mightBeDsh(info) &&
    (ignoredKeys.has(String(info.pid)) || ignoredKeys.has(info.parentName?.toLowerCase() ?? ''));
  const listOnce = async (): Promise<ProcessInfo[]> =>
    (await listProcesses()).map((info) => (isIgnored(info) ? { ...info, argumentsHidden: false } : info));

  const processes = await listOnce();
  if (!processes.some(mightBeDsh)) return processes;
  await sleep(SECOND_LISTING_DELAY_MS);
  return listOnce();
}

async function listPlatformProcesses(platform: NodeJS.Platform): Promise<ProcessInfo[]> {
  if (platform === 'linux') return listProcessesFromProc('/proc');
  return platform === 'win32' ? listWindowsProcesses(await loadProcessApi()) : listProcessesWithPs();
}

export async function listProcessesWithPs(): Promise<ProcessInfo[]> {
  const { execFile } = await import('node:child_process');
  const { stdout } = await promisify(execFile)(
    '/bin/ps',
    ['-axww', '-o', 'pid=', '-o', 'stat=', '-o', 'args='],
    { timeout: PS_TIMEOUT_MS, maxBuffer: PS_OUTPUT_BYTES },
  ).catch((error: { code?: unknown }) => {
    // Not kept as the cause: it carries the output, and so the command lines.
    throw new Error(`ps failed (${String(error.code ?? 'timed out or killed')})`);
  });
  return parsePsListing(stdout);
}

export async function listProcessesFromProc(proc: string): Promise<ProcessInfo[]> {
  const pids = readdirSync(proc).filter((name) => /^\d+$/.test(name));
  if (!pids.includes('1')) throw new Error(`${proc} hides other users' processes (hidepid)`);

  const processes: ProcessInfo[] = [];
  // Synchronous reads of /proc are several times faster than asynchronous ones.
  for await (const pid of iterateWithYield(pids)) {
    const [program, ...rest] = readCommandLine(proc, pid).split('\0').filter(Boolean);
    // Kernel threads and zombies have no command line. One that sets its title has it all in one string.
    if (program !== undefined)
      processes.push({ pid: Number(pid), command: rest.length ? [program, ...rest] : program });
  }
  return processes;
}

function readCommandLine(proc: string, pid: string): string {
  try {
    return readFileSync(join(proc, pid, 'cmdline'), 'utf8');
  } catch (error) {
    const code = getErrorCode(error);
    if (code === 'ENOENT' || code === 'ESRCH') return '';
    throw new Error(`${proc} denies access to process ${pid} (${code}; hidepid or a sandbox)`, {
      cause: error,
    });
  }
}
