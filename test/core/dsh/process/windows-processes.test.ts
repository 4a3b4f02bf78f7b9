/** The cases that Wine cannot produce, against a fake of the native API. `test/windows/` uses the real one. */
import { expect, test, vi } from 'vitest';
import { listWindowsProcesses } from '../../../../core/dsh/process/windows-processes.ts';

interface FakeProcess {
  pid: number;
  name: string;
  commandLine?: string;
  parentPid?: number;
  sessionId?: number;
  threadCount?: number;
  createdAt?: bigint;
  openError?: number;
  queryStatus?: number;
}

const BASE_ADDRESS = 0x7ff0_0000_0000n;
const ENTRY_BYTES = 512;
const CURRENT = { pid: process.pid, name: 'DSH Vacuum.exe', commandLine: 'vacuum' };
const toPid = (offset: number) => process.pid + offset;

function writeUnicodeString(buffer: Buffer, offset: number, textOffset: number, text: string) {
  buffer.writeUInt16LE(buffer.write(text, textOffset, 'utf16le'), offset);
  buffer.writeBigUInt64LE(BASE_ADDRESS + BigInt(textOffset), offset + 8);
}

function createApi(processes: FakeProcess[]) {
  let lastError = 0;
  const findProcess = (pid: number | bigint) => processes.find((candidate) => candidate.pid === pid)!;
  return {
    querySystem(_informationClass: number, output: Buffer, size: number) {
      if (size < processes.length * ENTRY_BYTES) return 0xc000_0004;
      for (const [index, entry] of processes.entries()) {
        const offset = index * ENTRY_BYTES;
        output.writeUInt32LE(index === processes.length - 1 ? 0 : ENTRY_BYTES, offset);
        output.writeUInt32LE(entry.threadCount ?? 1, offset + 0x04);
        output.writeBigUInt64LE(entry.createdAt ?? 10n, offset + 0x20);
        writeUnicodeString(output, offset + 0x38, offset + 0x100, entry.name);
        output.writeUInt32LE(entry.pid, offset + 0x50);
        output.writeUInt32LE(entry.parentPid ?? 0, offset + 0x58);
        output.writeUInt32LE(entry.sessionId ?? 1, offset + 0x64);
      }
      return 0;
    },
    openProcess(_access: number, _inheritHandle: number, pid: number) {
      lastError = findProcess(pid).openError ?? 0;
      return lastError === 0 ? pid : 0;
    },
    queryProcess(handle: number | bigint, _informationClass: number, output: Buffer) {
      const { commandLine = '', queryStatus = 0 } = findProcess(handle);
      if (queryStatus === 0) writeUnicodeString(output, 0, 16, commandLine);
      return queryStatus;
    },
    closeHandle: vi.fn(() => 1),
    getLastError: () => lastError,
    getAddress: () => BASE_ADDRESS,
  };
}

test('reports login sessions and hidden arguments, and omits processes that have exited', async () => {
  const api = createApi([
    CURRENT,
    { pid: toPid(1), name: 'node.exe', commandLine: 'node "D:\\张 三\\dsh" web', sessionId: 2 },
    { pid: toPid(2), name: 'node.exe', openError: 5, sessionId: 0, parentPid: process.pid },
    { pid: toPid(3), name: 'node.exe', queryStatus: 0xc000_0022, parentPid: process.pid, createdAt: 9n },
    { pid: toPid(4), name: 'node.exe', threadCount: 0 },
    { pid: toPid(5), name: 'node.exe', openError: 87 },
    { pid: toPid(6), name: 'node.exe', queryStatus: 0xc000_010a },
  ]);
  const hidden = { command: ['node.exe'], argumentsHidden: true };
  expect(await listWindowsProcesses(api)).toEqual([
    { pid: process.pid, command: ['DSH Vacuum.exe'], isInOtherLoginSession: false },
    { pid: toPid(1), command: ['node.exe', 'D:\\张 三\\dsh', 'web'], isInOtherLoginSession: true },
    { pid: toPid(2), ...hidden, isInOtherLoginSession: true, parentName: 'DSH Vacuum.exe' },
    { pid: toPid(3), ...hidden, isInOtherLoginSession: false },
  ]);
  expect(api.closeHandle).toHaveBeenCalledTimes(4);
});

test('enlarges the buffer until the snapshot fits', async () => {
  const processes = Array.from({ length: 3000 }, (_, index) => ({ ...CURRENT, pid: toPid(index) }));
  expect(await listWindowsProcesses(createApi(processes))).toHaveLength(3000);
});

test('rejects if the snapshot fails or has a pointer outside its buffer', async () => {
  const api = createApi([CURRENT]);
  await expect(listWindowsProcesses({ ...api, querySystem: () => 0xc000_0022 })).rejects.toThrow(
    '0xc0000022',
  );
  await expect(listWindowsProcesses({ ...api, getAddress: () => 0n })).rejects.toThrow('outside its buffer');
});
