/** Lists processes through the native API of 64-bit Windows, without starting a program. */
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { parseWindowsCommandLine } from './parse-process-list.ts';
import type { ProcessInfo } from './process-list.ts';

type Handle = number | bigint;

/** The two queries return an NTSTATUS. */
export interface ProcessApi {
  querySystem(informationClass: number, output: Buffer, size: number, requiredSize: null): number;
  queryProcess(
    handle: Handle,
    informationClass: number,
    output: Buffer,
    size: number,
    requiredSize: null,
  ): number;
  openProcess(access: number, inheritHandle: number, pid: number): Handle;
  closeHandle(handle: Handle): number;
  getLastError(): number;
  getAddress(buffer: Buffer): bigint;
}

interface ProcessEntry {
  readonly pid: number;
  readonly parentPid: number;
  readonly name: string;
  readonly sessionId: number;
  readonly createdAt: bigint;
}

const SYSTEM_PROCESS_INFORMATION = 5;
const PROCESS_COMMAND_LINE_INFORMATION = 60;
/** Unlike the right to read memory, this is granted for an elevated process of the same login. */
const PROCESS_QUERY_LIMITED_INFORMATION = 0x1000;

const STATUS_SUCCESS = 0;
const STATUS_INFO_LENGTH_MISMATCH = 0xc000_0004;
const STATUS_PROCESS_IS_TERMINATING = 0xc000_010a;
/** From `OpenProcess`: no process has that pid. */
const ERROR_INVALID_PARAMETER = 87;

/** Byte offsets in `SYSTEM_PROCESS_INFORMATION`. */
const OFFSETS = {
  nextEntry: 0,
  threadCount: 4,
  createdAt: 32,
  name: 56,
  pid: 80,
  parentPid: 88,
  sessionId: 100,
};

const MIN_SNAPSHOT_BYTES = 1 << 20;
const MAX_SNAPSHOT_BYTES = 1 << 28;
/** A `UNICODE_STRING` and its longest text. */
const COMMAND_LINE_BYTES = 16 + (1 << 16);

let processApi: ProcessApi | undefined;

export async function loadProcessApi(): Promise<ProcessApi> {
  if (processApi) return processApi;
  const { default: koffi } = await import('koffi');
  const [ntdll, kernel32] = [koffi.load('ntdll.dll'), koffi.load('kernel32.dll')];
  processApi = {
    querySystem: ntdll.func('uint32 NtQuerySystemInformation(int, void *, uint32, void *)'),
    queryProcess: ntdll.func('uint32 NtQueryInformationProcess(intptr, int, void *, uint32, void *)'),
    openProcess: kernel32.func('intptr OpenProcess(uint32, int, uint32)'),
    closeHandle: kernel32.func('int CloseHandle(intptr)'),
    getLastError: kernel32.func('uint32 GetLastError()'),
    getAddress: (buffer) => koffi.address(buffer),
  };
  return processApi;
}

export async function listWindowsProcesses(api: ProcessApi): Promise<ProcessInfo[]> {
  const entries = readProcessEntries(api);
  const entriesByPid = new Map(entries.map((entry) => [entry.pid, entry]));
  const currentSessionId = entriesByPid.get(process.pid)?.sessionId;
  const buffer = Buffer.alloc(COMMAND_LINE_BYTES);

  const processes: ProcessInfo[] = [];
  for await (const { pid, parentPid, name, sessionId, createdAt } of iterateWithYield(entries)) {
    const commandLine = readCommandLine(api, pid, buffer);
    if (commandLine === undefined) continue;
    const info = { pid, isInOtherLoginSession: sessionId !== currentSessionId };
    if (commandLine) {
      processes.push({ ...info, command: parseWindowsCommandLine(name, commandLine) });
      continue;
    }
    // A younger process with `parentPid` has reused the pid of a parent that exited.
    const parent = entriesByPid.get(parentPid);
    const parentName = parent && parent.createdAt <= createdAt ? parent.name : undefined;
    processes.push({ ...info, command: [name], argumentsHidden: true, parentName });
  }
  return processes;
}

/** Unlike a Toolhelp snapshot, this has the login session of a process that cannot be opened. */
function readProcessEntries(api: ProcessApi): ProcessEntry[] {
  const snapshot = readSnapshot(api);
  const entries: ProcessEntry[] = [];
  for (let offset = 0, entryBytes = -1; entryBytes !== 0; offset += entryBytes) {
    entryBytes = snapshot.readUInt32LE(offset + OFFSETS.nextEntry);
    // A process without threads has exited, and is listed until its last handle is closed.
    if (snapshot.readUInt32LE(offset + OFFSETS.threadCount) === 0) continue;
    entries.push({
      pid: snapshot.readUInt32LE(offset + OFFSETS.pid),
      parentPid: snapshot.readUInt32LE(offset + OFFSETS.parentPid),
      name: readUnicodeString(api, snapshot, offset + OFFSETS.name),
      sessionId: snapshot.readUInt32LE(offset + OFFSETS.sessionId),
      createdAt: snapshot.readBigUInt64LE(offset + OFFSETS.createdAt),
    });
  }
  return entries;
}

function readSnapshot(api: ProcessApi): Buffer {
  for (let size = MIN_SNAPSHOT_BYTES; ; size *= 2) {
    const snapshot = Buffer.alloc(size);
    const status = api.querySystem(SYSTEM_PROCESS_INFORMATION, snapshot, size, null);
    if (status === STATUS_SUCCESS) return snapshot;
    if (status !== STATUS_INFO_LENGTH_MISMATCH || size >= MAX_SNAPSHOT_BYTES)
      throw new Error(`NtQuerySystemInformation failed with status 0x${status.toString(16)}`);
  }
}

/** Returns undefined if the process has exited, and an empty string if its command line is unreadable. */
function readCommandLine(api: ProcessApi, pid: number, buffer: Buffer): string | undefined {
  const handle = api.openProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid);
  if (!handle) return api.getLastError() === ERROR_INVALID_PARAMETER ? undefined : '';
  const status = api.queryProcess(handle, PROCESS_COMMAND_LINE_INFORMATION, buffer, buffer.length, null);
  api.closeHandle(handle);
  if (status === STATUS_PROCESS_IS_TERMINATING) return undefined;
  return status === STATUS_SUCCESS ? readUnicodeString(api, buffer, 0) : '';
}

/** Decodes the `UNICODE_STRING` at `offset`, whose pointer refers to text in the same `buffer`. */
function readUnicodeString(api: ProcessApi, buffer: Buffer, offset: number): string {
  const byteLength = buffer.readUInt16LE(offset);
  if (byteLength === 0) return '';
  const start = Number(buffer.readBigUInt64LE(offset + 8) - api.getAddress(buffer));
  if (start < 0 || start + byteLength > buffer.length)
    throw new Error(
      `a UNICODE_STRING at offset ${offset} points outside its buffer of ${buffer.length} bytes`,
    );
  return buffer.toString('utf16le', start, start + byteLength);
}
