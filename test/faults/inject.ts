/**
 * Preloaded with `--import`, in the main thread and every worker. Records each `node:fs` call that changes
 * the disk and makes `fault.target` fail, so the code under test needs no hook.
 */
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, dirname } from 'node:path';
import { getEnvironmentData, isMainThread, setEnvironmentData } from 'node:worker_threads';
import { FAULT_EFFECTS, type Fault, type FsCall } from './faults.ts';
import { SharedState } from './shared-state.ts';

if (isMainThread) setEnvironmentData('faults', SharedState.allocate());
export const injectionState = new SharedState<{ fault?: Fault; steps: FsCall[]; faultInjected?: boolean }>(
  getEnvironmentData('faults') as SharedArrayBuffer,
);

const CALLS: Record<string, FsCall['call']> = {
  ...Object.fromEntries(['write', 'writev', 'writeFile', 'appendFile'].map((name) => [name, 'write'])),
  ...Object.fromEntries(['sync', 'datasync', 'fsync', 'fdatasync'].map((name) => [name, 'sync'])),
  ...Object.fromEntries(['open', 'mkdir', 'link', 'copyFile'].map((name) => [name, 'create'])),
  ...Object.fromEntries(['rm', 'rmdir', 'unlink'].map((name) => [name, 'remove'])),
  ...Object.fromEntries(['chmod', 'chown', 'utimes', 'truncate'].map((name) => [name, 'adjust'])),
  rename: 'rename',
};

const pathsByDescriptor = new Map<number, string>();

const isReadOnly = (flags: unknown = 'r') =>
  flags === 'r' || (typeof flags === 'number' && !(flags & fs.constants.O_CREAT));

/** The last two segments of `path`, without random names, timestamps and hashes. */
const normalizePath = (path: string) =>
  `${basename(dirname(path))}/${basename(path)}`
    .replace(/\b(home|dsh-vacuum)-\w{6}\b/, '$1')
    .replace(/\d{8}T\d{6}|\b[0-9a-f]{8,}\b/g, '#');

/** Records the call. Returns the effect to inject, or undefined if the call is to succeed. */
function recordCall(call: FsCall['call'], path: string) {
  const file = normalizePath(path);
  return injectionState.update((state) => {
    const step = {
      call,
      file,
      nth: state.steps.filter((earlier) => earlier.call === call && earlier.file === file).length,
    };
    state.steps.push(step);
    if (!state.fault) return undefined;
    const { target, effect } = state.fault;
    const isTarget = target.call === call && target.file === file && target.nth === step.nth;
    if (!isTarget && !(state.faultInjected && FAULT_EFFECTS[effect].failsAgain?.(step, target)))
      return undefined;
    state.faultInjected = true;
    return effect;
  });
}

/** Performs the call. With an injected effect, performs the part that the effect allows and then throws. */
function interceptCall(name: string, path: string | undefined, args: any[], perform: (args: any[]) => any) {
  const call = CALLS[name]!;
  if (path === undefined || (name === 'open' && isReadOnly(args[1]))) return perform(args);
  const effect = recordCall(call, path);
  if (!effect) return perform(args);

  const throwFault = () => {
    if (effect === 'crash') process.kill(process.pid, 'SIGKILL');
    throw Object.assign(new Error(`${effect}: injected, ${name} '${path}'`), {
      code: effect,
      syscall: name,
      path,
    });
  };
  let partialResult;
  if (call === 'write' && FAULT_EFFECTS[effect].writesHalf && name.endsWith('File')) {
    const data = Buffer.from(args[1]);
    partialResult = perform(args.with(1, data.subarray(0, data.length >> 1)));
  } else if (call === 'rename' && FAULT_EFFECTS[effect].renamesAnyway) partialResult = perform(args);
  return partialResult instanceof Promise ? partialResult.then(throwFault) : throwFault();
}

const getTargetPath = (name: string, [first, second]: any[]) => {
  if (typeof first === 'number') return pathsByDescriptor.get(first);
  return String(['link', 'copyFile', 'rename'].includes(name) ? second : first);
};

function interceptHandle(handle: any, path: string) {
  pathsByDescriptor.set(handle.fd, path);
  for (const name of Object.keys(CALLS).filter((method) => method in handle)) {
    const original = handle[name].bind(handle);
    handle[name] = async (...args: any[]) =>
      interceptCall(name, path, [handle, ...args], ([, ...rest]) => original(...rest));
  }
}

/** `writeFileSync` calls `writeSync`; only the outer call counts. */
let depth = 0;

for (const name of Object.keys(CALLS)) {
  const [asyncFunction, syncFunction] = [(fs.promises as any)[name], (fs as any)[`${name}Sync`]];
  if (asyncFunction) {
    (fs.promises as any)[name] = async (...args: any[]) => {
      const result = await interceptCall(name, getTargetPath(name, args), args, (actualArgs) =>
        asyncFunction(...actualArgs),
      );
      if (name === 'open') interceptHandle(result, String(args[0]));
      return result;
    };
  }
  if (syncFunction) {
    (fs as any)[`${name}Sync`] = (...args: any[]) => {
      try {
        const path = depth++ === 0 ? getTargetPath(name, args) : undefined;
        const result = interceptCall(name, path, args, (actualArgs) => syncFunction(...actualArgs));
        if (name === 'open') pathsByDescriptor.set(result, String(args[0]));
        return result;
      } finally {
        depth--;
      }
    };
  }
}
syncBuiltinESMExports();
