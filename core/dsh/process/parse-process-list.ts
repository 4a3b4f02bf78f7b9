import type { ProcessInfo } from './process-list.ts';

const PS_LINE = /^ *(\d+) +(\S+) +(.*)$/gm;
/** How macOS shows a process whose arguments it cannot get. */
const PS_NAME_ONLY = /^\((.*)\)$/;

/** Reads `ps -o pid= -o stat= -o args=`. */
export function parsePsListing(listing: string): ProcessInfo[] {
  return [...listing.matchAll(PS_LINE)].flatMap(([, pid, state = '', command = '']): ProcessInfo[] => {
    const isExiting = /^Z|E/.test(state);
    if (isExiting) return [];
    const name = PS_NAME_ONLY.exec(command)?.[1];
    return [
      name ? { pid: Number(pid), command: [name], argumentsHidden: true } : { pid: Number(pid), command },
    ];
  });
}

/** One argument, with any quoted parts. No path contains a quote, so escapes are ignored. */
const WINDOWS_ARGUMENT = /(?:"[^"]*"?|[^\s"]+)+/g;

/** Returns `name`, the file name of the program, followed by the arguments in `commandLine`. */
export function parseWindowsCommandLine(name: string, commandLine: string): string[] {
  const tokens = (commandLine.match(WINDOWS_ARGUMENT) ?? []).map((token) => token.replaceAll('"', ''));
  // The program's path may have spaces and no quotes; `name` says where it ends.
  const programEnd = commandLine.startsWith('"')
    ? 0
    : tokens.findIndex((token) => token.toLowerCase().endsWith(name.toLowerCase()));
  return [name, ...tokens.slice(Math.max(programEnd, 0) + 1)];
}
