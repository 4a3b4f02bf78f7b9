import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkNodeVersion } from '../../cli/node-version.ts';
import { PROJECT_DIRECTORY } from '../support/built-cli.ts';

test.each(['26.10.0', '26.10.1', '26.100.0', '27.0.0', '27.0.0-nightly1.2'])('accepts Node %s', (version) => {
  expect(checkNodeVersion(version, '>=26.10.0')).toBeUndefined();
});

test.each(['26.9.9', '26.2.0', '24.20.0', '8.17.0'])('rejects Node %s', (version) => {
  expect(checkNodeVersion(version, '>=26.10.0')).toContain(`26.10.0 or later, but this is Node ${version}.`);
});

test('the launcher exits with status 1 on an unsupported Node', () => {
  const preload = "data:text/javascript,Object.defineProperty(process.versions,'node',{value:'26.9.0'})";
  const launcher = join(PROJECT_DIRECTORY, 'cli/launcher.ts');
  const result = spawnSync(process.execPath, ['--import', preload, launcher, '--version'], {
    encoding: 'utf8',
  });
  expect(result).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('this is Node 26.9.0'),
  });
});
