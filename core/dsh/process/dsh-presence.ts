import { join, win32 } from 'node:path';
import * as v from 'valibot';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { isObject } from '../../base/bytes/json.ts';
import { readJsonFile } from '../../base/fs/json-file.ts';
import { IGNORED_PROCESSES_VARIABLE, type ProcessInfo, type ProcessLister } from './process-list.ts';
import { getDefaultHome } from '../home/homes.ts';
import { type DshLabel, mightBeDsh, identifyDsh } from './identify-dsh.ts';
import { detectWslBoundary, CURRENT_SYSTEM, type SystemInfo } from './wsl-boundary.ts';

export type UnknownCause = 'list-unreadable' | 'hidden-process' | 'wsl-border';

export interface RunningDsh {
  readonly state: 'running';
  /** Of the desktop app if one is running, since quitting it also ends the DSH that it started. */
  readonly pid: number;
  readonly label: string;
  /** Closing the desktop app's window only hides it. */
  readonly isDesktop: boolean;
  /** Whether a session lock that this process takes excludes that DSH. */
  readonly areLocksVisible: boolean;
  readonly message: string;
}

const DESKTOP_LABELS: ReadonlySet<DshLabel> = new Set(['DeepSeek Harness desktop', 'DSH Desktop']);
const TRAY_ADVICE = 'from its tray icon: closing its window only hides it.';

export const describeHeldLock = (sessionId: string): string =>
  `DSH is running: it holds the lock of ${sessionId}. If it is the desktop app, quit it ${TRAY_ADVICE}`;

/** No field contains a command line. */
export type DshPresence =
  | { readonly state: 'stopped' }
  | RunningDsh
  | { readonly state: 'unknown'; readonly cause: UnknownCause; readonly message: string };

/** A process seldom shows which home it uses, so any DSH counts for every home. Never rejects. */
export async function findDsh(
  home: string,
  listProcesses: ProcessLister,
  host: SystemInfo = CURRENT_SYSTEM,
): Promise<DshPresence> {
  const webLock = join(home, 'dsh-web.lock');
  try {
    const [otherSystem, lockPid, hasAlias] = await Promise.all([
      detectWslBoundary(home, host),
      readPid(webLock),
      hasLockNameAlias(home, host),
    ]);
    if (otherSystem) {
      const advice = `Run DSH Vacuum in ${otherSystem} instead.`;
      return createUnknownPresence(
        'wsl-border',
        `${home} belongs to ${otherSystem}, whose processes cannot be seen from here. ${advice}`,
      );
    }
    // Listed last, to minimise the time between the check and the caller's write.
    return findDshInProcessList(await listProcesses(), webLock, lockPid, hasAlias);
  } catch (error) {
    return createUnknownPresence(
      'list-unreadable',
      `the list of processes cannot be read: ${getErrorMessage(error)}.`,
    );
  }
}

function findDshInProcessList(
  processes: readonly ProcessInfo[],
  webLock: string,
  lockPid: number | undefined,
  hasAlias: boolean,
): DshPresence {
  const instances = processes.flatMap((candidate) => {
    const label = identifyDsh(candidate);
    return label ? [{ ...candidate, label, advice: getQuitAdvice(label) }] : [];
  });
  const holder = processes.find(({ pid }) => pid === lockPid);
  if (holder)
    instances.push({
      ...holder,
      label: 'DSH',
      advice: `Close it, or delete ${webLock} if that process is not DSH.`,
    });
  const hidden = processes.find(mightBeDsh);

  const instance = instances.find(({ label }) => DESKTOP_LABELS.has(label)) ?? instances[0];
  if (instance) {
    const { pid, label, advice } = instance;
    const lockProblem = describeLockProblem(instances, hidden, hasAlias);
    const summary = `${label} is running (process ${pid}). ${advice}`;
    return {
      state: 'running',
      pid,
      label,
      isDesktop: DESKTOP_LABELS.has(label),
      areLocksVisible: lockProblem === undefined,
      message: lockProblem ? `${summary} Its session locks may be invisible: ${lockProblem}` : summary,
    };
  }
  return hidden
    ? createUnknownPresence('hidden-process', describeHiddenProcess(hidden))
    : { state: 'stopped' };
}

/** Returns why a session lock that this process takes may not exclude every DSH, or undefined if it does. */
function describeLockProblem(
  instances: readonly ProcessInfo[],
  hidden: ProcessInfo | undefined,
  hasAlias: boolean,
): string | undefined {
  const remoteInstance = instances.find(({ isInOtherLoginSession }) => isInOtherLoginSession);
  if (remoteInstance) return `process ${remoteInstance.pid} is in another Windows login session.`;
  const hiddenInstance = instances.find(({ argumentsHidden }) => argumentsHidden);
  if (hiddenInstance) return `process ${hiddenInstance.pid} runs with other rights.`;
  if (hasAlias) return 'they are named after the path of the home, which DSH may reach through a link.';
  return hidden && describeHiddenProcess(hidden);
}

function describeHiddenProcess({ pid, command, parentName }: ProcessInfo): string {
  // With `argumentsHidden`, `command` is only the program's name.
  const origin = parentName ? `${String(command)}, started by ${parentName}` : String(command);
  return (
    `process ${pid} (${origin}) runs with other rights, and the system hides its arguments. ` +
    'Close it, or run DSH Vacuum with the same rights. ' +
    `If it is not DSH, set the environment variable ${IGNORED_PROCESSES_VARIABLE} to ${pid}.`
  );
}

/** Some launchers write a bare pid to `path`, others `{ pid }`. Any other content is ignored. */
async function readPid(path: string): Promise<number | undefined> {
  const content = await readJsonFile(path, v.unknown()).catch(() => undefined);
  const pid = isObject(content) ? content.pid : content;
  return (typeof pid === 'number' || typeof pid === 'string') && Number(pid) > 0 ? Number(pid) : undefined;
}

const getQuitAdvice = (label: DshLabel): string =>
  DESKTOP_LABELS.has(label) ? `Quit it ${TRAY_ADVICE}` : 'Close it and try again.';

/** On Windows DSH names its locks after the home's unresolved path. True if DSH may be using another path to `home`. */
async function hasLockNameAlias(home: string, host: SystemInfo): Promise<boolean> {
  if (host.platform !== 'win32') return false;
  const normalizePath = (path: string): string => win32.resolve(path).toLowerCase();
  const resolveLinks = (path: string): Promise<string | undefined> =>
    host.realpath(path).then(normalizePath, () => undefined);
  const defaultHome = getDefaultHome();
  if (normalizePath(home) === normalizePath(defaultHome)) return false;
  // A home that cannot be resolved may be a link.
  const realHome = await resolveLinks(home);
  return realHome !== normalizePath(home) || realHome === (await resolveLinks(defaultHome));
}

function createUnknownPresence(cause: UnknownCause, detail: string): DshPresence {
  return { state: 'unknown', cause, message: `Cannot tell whether DSH is running: ${detail}` };
}
