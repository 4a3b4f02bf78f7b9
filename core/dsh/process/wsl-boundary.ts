import { readFile, realpath } from 'node:fs/promises';
import { release } from 'node:os';
import { getHomePaths } from '../home/home-paths.ts';

/** The system properties that `detectWslBoundary` reads. */
export interface SystemInfo {
  readonly platform: NodeJS.Platform;
  readonly kernelRelease: string;
  /** The text of /proc/self/mounts. */
  readonly readMounts: () => Promise<string>;
  readonly realpath: (path: string) => Promise<string>;
}

export const CURRENT_SYSTEM: SystemInfo = {
  platform: process.platform,
  kernelRelease: release(),
  readMounts: () => readFile('/proc/self/mounts', 'utf8'),
  realpath,
};

const WSL_SHARE = /^[\\/]{2}([?.][\\/]unc[\\/])?wsl(\$|\.localhost)[\\/]/i;
const WSL_KERNEL = /microsoft|wsl/i;

/** Returns the system that `home` belongs to, if its processes cannot be listed from `host`. */
export async function detectWslBoundary(
  home: string,
  host: SystemInfo,
): Promise<'WSL' | 'Windows' | undefined> {
  // A link or a mapped drive may cross the boundary, for the whole home or for its sessions alone.
  const paths = await Promise.all(
    [home, getHomePaths(home).sessions].map((path) => host.realpath(path).catch(() => home)),
  );
  if (host.platform === 'win32')
    return [home, ...paths].some((path) => WSL_SHARE.test(path)) ? 'WSL' : undefined;
  if (host.platform !== 'linux') return undefined;
  const mounts = await host.readMounts();
  return paths.some((path) => isOnWindowsDrive(path, mounts, host)) ? 'Windows' : undefined;
}

function isOnWindowsDrive(path: string, mounts: string, host: SystemInfo): boolean {
  let innermost = { point: '', type: '', options: '' };
  for (const line of mounts.split('\n')) {
    const [, escapedPoint, type = '', options = ''] = line.split(' ');
    if (escapedPoint === undefined) continue;
    const point = escapedPoint.replace(/\\([0-7]{3})/g, (_, octal: string) =>
      String.fromCharCode(parseInt(octal, 8)),
    );
    const containsPath = point === '/' || `${path}/`.startsWith(`${point}/`);
    if (containsPath && point.length >= innermost.point.length) innermost = { point, type, options };
  }
  const { type, options } = innermost;
  if (type === 'drvfs' || options.includes('aname=drvfs')) return true;
  return WSL_KERNEL.test(host.kernelRelease) && (type === '9p' || type === 'virtiofs');
}
