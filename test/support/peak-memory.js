import { readFileSync } from 'node:fs';
import process from 'node:process';

/** This process's peak resident memory. On Linux `maxRSS` starts at its parent's, so VmHWM is read instead. */
export function peakMemoryMB() {
  const kilobytes =
    process.platform === 'linux'
      ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1])
      : process.resourceUsage().maxRSS;
  return Math.round(kilobytes / 1024);
}
