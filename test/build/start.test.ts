import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { checkLinuxSandbox } from '../../build/linux-sandbox.ts';
import { createTempDirectory } from '../support/homes.ts';

/** Makes `name` the only program on PATH. */
function stubProgram(name: string, script: string) {
  const directory = createTempDirectory('bin');
  writeFileSync(join(directory, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', directory);
}

afterEach(() => void vi.unstubAllEnvs());

describe.runIf(process.platform === 'linux')('the sandbox check', () => {
  function checkWithHelper(mode: number) {
    const directory = createTempDirectory('electron');
    writeFileSync(join(directory, 'chrome-sandbox'), '');
    chmodSync(join(directory, 'chrome-sandbox'), mode);
    return checkLinuxSandbox(join(directory, 'electron'));
  }

  test('prints the commands only if user namespaces are known to be denied', () => {
    stubProgram('unshare', 'exit 1');
    expect(checkWithHelper(0o755)).toMatch(/sudo chown root '.*chrome-sandbox'\n.*sudo chmod 4755/);
    stubProgram('unshare', 'exit 0');
    expect(checkWithHelper(0o755)).toBeUndefined();
    stubProgram('other', 'exit 1');
    expect(checkWithHelper(0o755)).toBeUndefined();
  });

  test.runIf(process.getuid?.() === 0)('accepts a setuid root helper', () => {
    stubProgram('unshare', 'exit 1');
    expect(checkWithHelper(0o4755)).toBeUndefined();
  });
});

test.skipIf(process.platform === 'win32').each([
  [undefined, true],
  ['1.0.0', true],
  ['2.0.0', false],
])('with version %s installed and 2.0.0 locked, npm install runs: %s', (version, isExpected) => {
  const cwd = createTempDirectory('clone');
  const packages = { '': { devDependencies: { tool: '^2' } }, 'node_modules/tool': { version: '2.0.0' } };
  writeFileSync(join(cwd, 'package-lock.json'), JSON.stringify({ packages }));
  mkdirSync(join(cwd, 'node_modules/tool'), { recursive: true });
  if (version) writeFileSync(join(cwd, 'node_modules/tool/package.json'), JSON.stringify({ version }));
  stubProgram('npm', ': > "npm-$1"');
  execFileSync(process.execPath, [join(import.meta.dirname, '../../build/install-dependencies.ts')], {
    cwd,
    stdio: 'pipe',
  });
  expect(existsSync(join(cwd, 'npm-install'))).toBe(isExpected);
});
