import { createHash } from 'node:crypto';
import { win32 } from 'node:path';
import { createLock, type Lock } from '../../base/fs/file-lock.ts';

type Handle = number | bigint;

export interface Kernel32 {
  createSemaphore(attributes: null, initial: number, maximum: number, name: string): Handle;
  wait(handle: Handle, milliseconds: number): number;
  releaseSemaphore(handle: Handle, count: number, previous: null): number;
  closeHandle(handle: Handle): number;
  getLastError(): number;
}

const WAIT_ACQUIRED = 0;
const WAIT_TIMEOUT = 0x102;
const ERROR_ACCESS_DENIED = 5;

let kernel32: Kernel32 | undefined;

export async function loadKernel32(): Promise<Kernel32> {
  if (kernel32) return kernel32;
  const library = (await import('koffi')).default.load('kernel32.dll');
  kernel32 = {
    createSemaphore: library.func('__stdcall', 'CreateSemaphoreW', 'intptr', [
      'void*',
      'int',
      'int',
      'str16',
    ]),
    wait: library.func('__stdcall', 'WaitForSingleObject', 'uint', ['intptr', 'uint']),
    releaseSemaphore: library.func('__stdcall', 'ReleaseSemaphore', 'int', ['intptr', 'int', 'void*']),
    closeHandle: library.func('__stdcall', 'CloseHandle', 'int', ['intptr']),
    getLastError: library.func('__stdcall', 'GetLastError', 'uint', []),
  };
  return kernel32;
}

/** On Windows DSH has no lock file, but a semaphore named after the path that the file would have. */
export function tryAcquireSessionSemaphore(lockPath: string, system: Kernel32): Lock | undefined {
  const digest = createHash('sha256').update(win32.resolve(lockPath).toLowerCase()).digest('hex');
  const handle = system.createSemaphore(null, 1, 1, `Local\\dsh-session-lock-${digest}`);
  if (!handle) {
    const code = system.getLastError();
    // An elevated DSH created the semaphore, which exists only while that process has a handle to it.
    if (code === ERROR_ACCESS_DENIED) return undefined;
    throw new Error(`CreateSemaphoreW failed with Windows error ${code}`);
  }

  const waitResult = system.wait(handle, 0);
  if (waitResult !== WAIT_ACQUIRED) {
    const code = system.getLastError();
    system.closeHandle(handle);
    if (waitResult === WAIT_TIMEOUT) return undefined;
    throw new Error(`WaitForSingleObject failed with Windows error ${code}`);
  }

  let isHeld = true;
  return createLock(async () => {
    if (!isHeld) return;
    isHeld = false;
    system.releaseSemaphore(handle, 1, null);
    system.closeHandle(handle);
  });
}
