/**
 * A second process that holds resources until it is killed. The variable HOLD is a JSON object:
 * - `lockPath`: acquires DSH's semaphore for that path, independently of `core/`.
 * - `file`, `shareMode`: opens the file for reading with that `dwShareMode`.
 * - `denyQueries`: gives this process an empty DACL, so that no other process can open it.
 * Prints `ready`, or `busy` if the semaphore is held.
 */
import { hash } from 'node:crypto';
import { resolve, toNamespacedPath } from 'node:path';
import koffi from 'koffi';

const GENERIC_READ = 0x8000_0000;
const OPEN_EXISTING = 3;
const DACL_SECURITY_INFORMATION = 4;
const CURRENT_PROCESS = -1;

const { lockPath, file, shareMode, denyQueries } = JSON.parse(process.env.HOLD!);
const kernel32 = koffi.load('kernel32.dll');
let status = 'ready';

if (lockPath) {
  const name = `Local\\dsh-session-lock-${hash('sha256', resolve(lockPath).toLowerCase())}`;
  const semaphore = kernel32.func('intptr CreateSemaphoreW(void *, int, int, str16)')(null, 1, 1, name);
  if (kernel32.func('uint32 WaitForSingleObject(intptr, uint32)')(semaphore, 0) !== 0) status = 'busy';
}
if (file) {
  const createFile = kernel32.func(
    'intptr CreateFileW(str16, uint32, uint32, void *, uint32, uint32, void *)',
  );
  if (createFile(toNamespacedPath(file), GENERIC_READ, shareMode, null, OPEN_EXISTING, 0, null) === -1)
    throw new Error(`CreateFileW failed for ${file}`);
}
if (denyQueries) {
  const advapi32 = koffi.load('advapi32.dll');
  const descriptor = [0];
  advapi32.func(
    'int ConvertStringSecurityDescriptorToSecurityDescriptorW(str16, uint32, _Out_ intptr *, void *)',
  )('D:P', 1, descriptor, null);
  const setSecurity = advapi32.func('int SetKernelObjectSecurity(intptr, uint32, intptr)');
  if (!setSecurity(CURRENT_PROCESS, DACL_SECURITY_INFORMATION, descriptor[0]))
    throw new Error('SetKernelObjectSecurity failed');
}

console.log(status);
process.stdin.resume();
