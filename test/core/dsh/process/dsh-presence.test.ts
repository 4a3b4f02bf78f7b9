import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { findDsh } from '../../../../core/dsh/process/dsh-presence.ts';
import {
  listProcessesFromProc,
  listProcessesWithPs,
  type ProcessInfo,
  type ProcessLister,
  resolveHiddenProcesses,
} from '../../../../core/dsh/process/process-list.ts';
import { CURRENT_SYSTEM, type SystemInfo } from '../../../../core/dsh/process/wsl-boundary.ts';
import { createTempDirectory, createTempHome } from '../../../support/homes.ts';

const createLister =
  (...processes: ProcessInfo[]) =>
  async () =>
    processes;
const SHELL = { pid: 77, command: ['bash'] };
const HIDDEN_NODE = { pid: 5, command: ['node.exe'], argumentsHidden: true };

test('names a running DSH without its command line', async () => {
  const dsh = { pid: 42, command: ['node', '/usr/bin/dsh', 'web', '--key', 'sk-secret'] };
  expect(await findDsh(createTempHome(), createLister(SHELL, dsh))).toEqual({
    state: 'running',
    pid: 42,
    label: 'DSH',
    isDesktop: false,
    areLocksVisible: true,
    message: 'DSH is running (process 42). Close it and try again.',
  });
});

test.each([
  [
    { pid: 6, command: ['node.exe', 'dsh'], isInOtherLoginSession: true },
    'process 6 is in another Windows login',
  ],
  [{ pid: 6, command: ['DSH Desktop.exe'], argumentsHidden: true }, 'process 6 runs with other rights'],
  [HIDDEN_NODE, 'process 5 (node.exe) runs with other rights'],
])('beside a local DSH, %j makes the locks invisible', async (other, expectedCause) => {
  const dsh = { pid: 42, command: ['node.exe', 'dsh', 'web'] };
  expect(await findDsh(createTempHome(), createLister(dsh, other))).toMatchObject({
    state: 'running',
    areLocksVisible: false,
    message: expect.stringContaining(expectedCause),
  });
});

describe('a runtime with hidden arguments', () => {
  const SERVICE = { ...HIDDEN_NODE, parentName: 'Wrapper.exe' };
  const findAfterResolving = (listProcesses: ProcessLister, ignoredProcesses?: string) =>
    findDsh(createTempHome(), () => resolveHiddenProcesses(listProcesses, ignoredProcesses));

  test('causes a second listing, which decides', async () => {
    const listProcesses = vi.fn(createLister(SHELL)).mockResolvedValueOnce([HIDDEN_NODE]);
    expect(await findAfterResolving(listProcesses)).toEqual({ state: 'stopped' });
    expect(listProcesses).toHaveBeenCalledTimes(2);
    await findAfterResolving(listProcesses);
    expect(listProcesses).toHaveBeenCalledTimes(3);
  });

  test('is reported with its pid, its parent and the override', async () => {
    expect(await findAfterResolving(createLister(SERVICE))).toMatchObject({
      cause: 'hidden-process',
      message: expect.stringMatching(/process 5 \(node.exe, started by Wrapper.exe\).*IGNORE_PROCESSES to 5/),
    });
  });

  test.each([
    ['5', SERVICE, 'stopped'],
    ['9, wrapper.EXE', SERVICE, 'stopped'],
    ['55,node.exe', SERVICE, 'unknown'],
    [',', HIDDEN_NODE, 'unknown'],
    ['', { ...HIDDEN_NODE, pid: process.pid }, 'stopped'],
    ['5', { pid: 5, command: ['node.exe', 'dsh'] }, 'running'],
    ['5', { ...SERVICE, command: ['DSH Desktop.exe'] }, 'running'],
  ])('with %j ignored, %j gives %s', async (ignoredProcesses, info, expectedState) => {
    expect((await findAfterResolving(createLister(info), ignoredProcesses)).state).toBe(expectedState);
  });
});

test('names the desktop app instead of its child, and says to quit it from the tray', async () => {
  const child = { pid: 8, command: ['node', '/usr/bin/dsh', 'web'] };
  const desktop = { pid: 9, command: ['/opt/DSH Desktop'] };
  expect(await findDsh(createTempHome(), createLister(child, desktop))).toMatchObject({
    isDesktop: true,
    areLocksVisible: true,
    message:
      'DSH Desktop is running (process 9). Quit it from its tray icon: closing its window only hides it.',
  });
});

test.each([
  ['D:\\real', {}, true],
  ['D:\\junction', {}, false],
  ['D:\\unresolvable', {}, false],
  ['D:\\real', { argumentsHidden: true }, false],
])('on Windows, for home %s and a process with %j, areLocksVisible is %s', async (home, fields, expected) => {
  const desktop = { pid: 9, command: ['DSH Desktop.exe'], ...fields };
  const realpath = async (path: string) =>
    path.includes('unresolvable') ? Promise.reject(new Error('EISDIR')) : path.replace('junction', 'real');
  expect(
    await findDsh(home, createLister(desktop), { ...CURRENT_SYSTEM, platform: 'win32', realpath }),
  ).toMatchObject({ state: 'running', areLocksVisible: expected });
});

test('a hidden Node, or no list, is not "stopped"', async () => {
  expect(await findDsh(createTempHome(), createLister(SHELL))).toEqual({ state: 'stopped' });
  expect(await findDsh(createTempHome(), createLister(HIDDEN_NODE))).toMatchObject({
    state: 'unknown',
    cause: 'hidden-process',
  });
  expect(await findDsh(createTempHome(), () => Promise.reject(new Error('ps failed')))).toEqual({
    state: 'unknown',
    cause: 'list-unreadable',
    message: expect.stringContaining('ps failed'),
  });
});

test.each([
  ['77', 'running'],
  ['\uFEFF77\r\n', 'running'],
  ['{"pid":77,"port":3080}', 'running'],
  ['{"pid":"77"}', 'running'],
  ['78', 'stopped'],
  ['0', 'stopped'],
  ['true', 'stopped'],
  ['', 'stopped'],
])('dsh-web.lock holding %j: %s', async (content, state) => {
  const home = createTempHome();
  writeFileSync(join(home, 'dsh-web.lock'), content);
  const system = [0, 1].map((pid) => ({ pid, command: ['system'] }));
  expect((await findDsh(home, createLister(SHELL, ...system))).state).toBe(state);
});

describe('the WSL boundary', () => {
  const MOUNTS = String.raw`/dev/sdc / ext4 rw,relatime 0 0
C:\134 /mnt/c 9p rw,noatime,aname=drvfs;path=C:\;uid=1000 0 0
D: /my\040drive drvfs rw,noatime 0 0
drvfsE0 /mnt/e virtiofs rw 0 0
/dev/sdd /mnt/c/linux ext4 rw 0 0
`;
  const LINKS: Record<string, string> = {
    '/home/li/linked': '/mnt/c/Users/li/.dsh',
    [join('/home/li/half', 'sessions')]: '/mnt/c/sessions',
    'Z:\\.dsh': String.raw`\\wsl.localhost\Ubuntu\home\li\.dsh`,
  };
  const createSystemInfo = (platform: NodeJS.Platform): SystemInfo => ({
    platform,
    kernelRelease: '6.6.87.2-microsoft-standard-WSL2',
    readMounts: async () => MOUNTS,
    realpath: async (path) => LINKS[path] ?? path,
  });

  test.each<[NodeJS.Platform, string, string]>([
    ['linux', '/mnt/c/Users/li/.dsh', 'Windows'],
    ['linux', '/my drive/.dsh', 'Windows'],
    ['linux', '/mnt/e', 'Windows'],
    ['linux', '/home/li/linked', 'Windows'],
    ['linux', '/home/li/half', 'Windows'],
    ['win32', String.raw`\\wsl$\Ubuntu\home\li\.dsh`, 'WSL'],
    ['win32', String.raw`\\?\UNC\WSL.localhost\Ubuntu\home\li\.dsh`, 'WSL'],
    ['win32', 'Z:\\.dsh', 'WSL'],
  ])('from %s, %s is in %s', async (platform, home, side) => {
    expect(await findDsh(home, createLister(), createSystemInfo(platform))).toEqual({
      state: 'unknown',
      cause: 'wsl-border',
      message: expect.stringContaining(`Run DSH Vacuum in ${side}`),
    });
  });

  test.each<[NodeJS.Platform, string]>([
    ['linux', '/home/li/.dsh'],
    ['linux', '/mnt/cache/.dsh'],
    ['linux', '/mnt/c/linux/.dsh'],
    ['win32', String.raw`C:\wsl$\.dsh`],
  ])('from %s, %s is on the same system', async (platform, home) => {
    expect(await findDsh(home, createLister(), createSystemInfo(platform))).toEqual({ state: 'stopped' });
  });
});

describe('listing', () => {
  function createProcDirectory(commandLines: Record<string, string>) {
    const proc = createTempDirectory('proc');
    for (const [pid, commandLine] of Object.entries(commandLines)) {
      mkdirSync(join(proc, pid));
      writeFileSync(join(proc, pid, 'cmdline'), commandLine);
    }
    return proc;
  }

  test('/proc, with a kernel thread, a title and a process that has just ended', async () => {
    const proc = createProcDirectory({ 1: 'init\0splash\0', 2: '', 3: 'npm exec x\0\0\0', self: 'me\0' });
    mkdirSync(join(proc, '4'));
    expect(await listProcessesFromProc(proc)).toEqual([
      { pid: 1, command: ['init', 'splash'] },
      { pid: 3, command: 'npm exec x' },
    ]);
  });

  test('/proc that hides processes, or keeps one unreadable', async () => {
    const restrictedProc = createProcDirectory({ 900: 'bash\0' });
    expect(
      await findDsh(createTempHome(), () => listProcessesFromProc(restrictedProc), CURRENT_SYSTEM),
    ).toMatchObject({
      state: 'unknown',
      message: expect.stringContaining('hidepid'),
    });
    mkdirSync(join(restrictedProc, '1', 'cmdline'), { recursive: true });
    await expect(listProcessesFromProc(restrictedProc)).rejects.toThrow('denies access to process 1');
  });

  test.runIf(existsSync('/bin/ps'))('the real ps shows this process', async () => {
    expect(await listProcessesWithPs()).toContainEqual({
      pid: process.pid,
      command: expect.stringContaining('node'),
    });
  });
});
