/**
 * Works around two differences of Wine 10 in the calls to ntdll.dll. On Windows, importing this has no effect.
 * - Wine lacks `ProcessCommandLineInformation`, which is emulated by reading the process environment block.
 * - Its system call dispatcher reads past the last argument, and so past the end of koffi's stack. Each call gets
 *   unused arguments as padding.
 */
import koffi from 'koffi';

const PROCESS_BASIC_INFORMATION = 0;
const PROCESS_COMMAND_LINE_INFORMATION = 60;
const PROCESS_VM_READ = 0x10;
const PROCESS_QUERY_INFORMATION = 0x400;
const STATUS_ACCESS_DENIED = 0xc000_0022;
const UNICODE_STRING_BYTES = 16;
const PADDING_ARGUMENTS = [0, 0, 0, 0];
/** The offsets of `PEB.ProcessParameters` and of its `CommandLine`. */
const PARAMETERS_OFFSET = 0x20n;
const COMMAND_LINE_OFFSET = 0x70n;

const IS_WINE = process.env.IS_WINE === '1';

const loadLibrary = koffi.load;
const kernel32 = loadLibrary('kernel32.dll');
const getProcessId = kernel32.func('uint32 GetProcessId(intptr)');
const openProcess = kernel32.func('intptr OpenProcess(uint32, int, uint32)');
const closeHandle = kernel32.func('int CloseHandle(intptr)');
const readProcessMemory = kernel32.func('int ReadProcessMemory(intptr, uint64, void *, size_t, void *)');

type QueryProcess = (
  handle: number,
  informationClass: number,
  output: Buffer,
  size: number,
  _: null,
) => number;

function queryCommandLine(queryProcess: QueryProcess, limitedHandle: number, output: Buffer) {
  const handle = openProcess(PROCESS_VM_READ | PROCESS_QUERY_INFORMATION, 0, getProcessId(limitedHandle));
  const readMemory = (address: bigint, size: number) => {
    const bytes = Buffer.alloc(size);
    readProcessMemory(handle, address, bytes, size, null);
    return bytes;
  };
  const basicInformation = Buffer.alloc(48);
  queryProcess(handle, PROCESS_BASIC_INFORMATION, basicInformation, basicInformation.length, null);
  const parameters = readMemory(basicInformation.readBigUInt64LE(8) + PARAMETERS_OFFSET, 8).readBigUInt64LE();
  const descriptor = readMemory(parameters + COMMAND_LINE_OFFSET, UNICODE_STRING_BYTES);
  const text = readMemory(descriptor.readBigUInt64LE(8), descriptor.readUInt16LE());
  closeHandle(handle);
  if (text.length === 0) return STATUS_ACCESS_DENIED;
  output.writeUInt16LE(text.length);
  output.writeBigUInt64LE(koffi.address(output) + BigInt(UNICODE_STRING_BYTES), 8);
  text.copy(output, UNICODE_STRING_BYTES);
  return 0;
}

function loadLibraryWithShim(path: string) {
  const library = loadLibrary(path);
  if (path !== 'ntdll.dll') return library;
  return {
    func(prototype: string) {
      const paddedFunction = library.func(
        prototype.replace(')', `${', int'.repeat(PADDING_ARGUMENTS.length)})`),
      );
      const nativeFunction = (...args: unknown[]) => paddedFunction(...args, ...PADDING_ARGUMENTS);
      if (!prototype.includes('NtQueryInformationProcess')) return nativeFunction;
      return (...args: Parameters<QueryProcess>) =>
        args[1] === PROCESS_COMMAND_LINE_INFORMATION
          ? queryCommandLine(nativeFunction, args[0], args[2])
          : nativeFunction(...args);
    },
  };
}

if (IS_WINE) Object.assign(koffi, { load: loadLibraryWithShim });
