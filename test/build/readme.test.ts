import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };

test.each(['README.md', 'README.zh-CN.md'])('the commands in %s work in every shell', (path) => {
  const blocks = readFileSync(path, 'utf8').matchAll(/```sh\n(.*?)\n```/gs);
  const commands = [...blocks].flatMap(([, block]) => block!.split('\n'));
  expect(commands.filter((command) => /[#&|;$`'<>]/.test(command))).toEqual([]);
  expect(commands).toContain(`npm install --global --ignore-scripts ./dsh-vacuum-${manifest.version}.tgz`);
});
