import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { getHomePaths } from '../../../../core/dsh/home/home-paths.ts';
import { tryLockHome } from '../../../../core/transaction/guard/home-lock.ts';
import { tryLockSession } from '../../../../core/dsh/process/session-lock.ts';
import { tryAcquireSessionSemaphore } from '../../../../core/dsh/process/windows-semaphore.ts';
import { snapshotTree, createTempDirectory, createTempHome } from '../../../support/homes.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const POSIX = process.platform !== 'win32';

/** Runs a script that prints one line and then waits to be killed. */
async function startChild(script: string, cwd?: string) {
  const child = spawn(process.execPath, ['--input-type=module', '-e', `${script}; process.stdin.resume();`], {
    cwd,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill());
  const [output] = await once(child.stdout, 'data');
  return { output: String(output).trim(), kill: () => (child.kill('SIGKILL'), once(child, 'exit')) };
}

describe('the home lock', () => {
  test.runIf(POSIX)('disables DNS lookups in the diagnostic report that its addon generates', async () => {
    await (await tryLockHome(createTempHome()))!.release();
    expect(process.report.excludeNetwork).toBe(true);
  });

  test('is granted to one of many concurrent callers, and again after release', async () => {
    const home = createTempHome();
    const locks = (await Promise.all(Array.from({ length: 8 }, () => tryLockHome(home)))).filter(Boolean);
    expect(locks).toHaveLength(1);
    await locks[0]!.release();
    const next = await tryLockHome(home);
    await locks[0]!.release();
    expect(await tryLockHome(home)).toBeUndefined();
    await next!.release();
  });

  test('is released when its holder is killed', async () => {
    const home = createTempHome();
    const holder = await startChild(`
      const { tryLockHome } = await import(${JSON.stringify(new URL('../../../../core/transaction/guard/home-lock.ts', import.meta.url))});
      console.log(Boolean((globalThis.lock = await tryLockHome(${JSON.stringify(home)}))))`);
    expect(holder.output).toBe('true');
    expect(await tryLockHome(home)).toBeUndefined();
    await holder.kill();
    await (await tryLockHome(home))!.release();
  });

  test('does not create a mistyped home', async () => {
    const home = join(createTempDirectory(), 'typo');
    await expect(tryLockHome(home)).rejects.toThrow('ENOENT');
    expect(existsSync(home)).toBe(false);
  });

  test.runIf(process.getuid?.() === 0)("belongs to the home's owner under sudo", async () => {
    const home = createTempHome();
    chownSync(home, 1234, 1235);
    await (await tryLockHome(home))!.release();
    expect(statSync(getHomePaths(home).data)).toMatchObject({ uid: 1234, gid: 1235, mode: 0o40700 });
    expect(statSync(getHomePaths(home).lock)).toMatchObject({ uid: 1234, gid: 1235, mode: 0o100600 });
  });

  test.runIf(POSIX)('follows no link', async () => {
    const home = createTempHome();
    mkdirSync(getHomePaths(home).data);
    symlinkSync(join(home, 'elsewhere'), getHomePaths(home).lock);
    await expect(tryLockHome(home)).rejects.toThrow('ELOOP');
  });
});

describe('the session lock', () => {
  const resumeInDsh = (home: string, id: string) =>
    startChild(
      `const ctx = new (await import('@deepseek-ai/cordis')).Context();
      await ctx.plugin((await import('@deepseek-ai/dsh-session')).default);
      const root = ${JSON.stringify(join(home, 'sessions'))};
      await ctx.plugin((await import('@deepseek-ai/dsh-session-persistence-jsonl')).default, { root, compression: 'zstd' });
      const opening = ctx.sessionPersistence.open(${JSON.stringify(id)}, 'write');
      console.log(await opening.then((handle) => ((globalThis.handle = handle), 'resumed'), (error) => error.message))`,
      join(import.meta.dirname, '../../../oracles/dsh-0.1.5'),
    );

  test('and DSH 0.1.5 exclude each other', async () => {
    const home = createTempHome();
    const { id, path } = makeLog(home);
    const dsh = await resumeInDsh(home, id);
    expect(dsh.output).toBe('resumed');
    expect(await tryLockSession(dirname(path))).toBeUndefined();
    await dsh.kill();

    const before = snapshotTree(home);
    const lock = await tryLockSession(dirname(path));
    expect(snapshotTree(home)).toEqual(before);
    expect((await resumeInDsh(home, id)).output).toContain('already owned');
    await lock!.release();
    expect((await resumeInDsh(home, id)).output).toBe('resumed');
  });

  test('creates no file', async () => {
    const directory = createTempDirectory();
    await (await tryLockSession(directory))!.release();
    expect(readdirSync(directory)).toEqual([]);
  });

  test.runIf(POSIX)('reports why it cannot be tested', async () => {
    const directory = createTempDirectory();
    mkdirSync(join(directory, 'session.lock'));
    await expect(tryLockSession(directory)).rejects.toThrow(/Cannot test DSH's lock .*session\.lock: EISDIR/);
    writeFileSync(join(directory, 'file'), '');
    await expect(tryLockSession(join(directory, 'file'))).rejects.toThrow('ENOTDIR');
  });
});

describe('the Windows semaphore, against a fake kernel32', () => {
  const PATH = 'C:/Users/Li/.dsh/sessions/p/s/session.lock';
  /** The name that DSH 0.4.1 passes to `CreateSemaphoreW` for `PATH`. */
  const DSH_SEMAPHORE_NAME =
    'Local\\dsh-session-lock-5221c609ca759270ea0babe2d92e779206e6bb7f93150920f0b0217e9b765428';
  const createKernel32 = (handle: number, outcome: number, lastError = 6) => ({
    createSemaphore: vi.fn(() => handle),
    wait: () => outcome,
    releaseSemaphore: vi.fn(() => 1),
    closeHandle: vi.fn(() => 1),
    getLastError: () => lastError,
  });

  test("has DSH's name and is released once", async () => {
    const system = createKernel32(9, 0);
    const lock = tryAcquireSessionSemaphore(PATH, system)!;
    expect(system.createSemaphore).toHaveBeenCalledWith(null, 1, 1, DSH_SEMAPHORE_NAME);
    await lock.release();
    await lock.release();
    expect(system.releaseSemaphore).toHaveBeenCalledOnce();
    expect(system.closeHandle).toHaveBeenCalledOnce();
  });

  test('when busy is closed, and not released', () => {
    const system = createKernel32(9, 0x102);
    expect(tryAcquireSessionSemaphore(PATH, system)).toBeUndefined();
    expect(system.closeHandle).toHaveBeenCalledWith(9);
    expect(system.releaseSemaphore).not.toHaveBeenCalled();
  });

  test('counts as held if access is denied, as when an elevated DSH created it', () => {
    expect(tryAcquireSessionSemaphore(PATH, createKernel32(0, 0, 5))).toBeUndefined();
  });

  test('reports failures', () => {
    expect(() => tryAcquireSessionSemaphore(PATH, createKernel32(0, 0))).toThrow(
      'CreateSemaphoreW failed with Windows error 6',
    );
    expect(() => tryAcquireSessionSemaphore(PATH, createKernel32(9, 0xffffffff))).toThrow(
      'WaitForSingleObject failed',
    );
  });
});
