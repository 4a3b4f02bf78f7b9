import { appendFileSync, chownSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findLogs, decompressHome, createTempDirectory, createTempHome } from '../support/homes.ts';
import { backdateFile } from '../support/log-file.ts';
import { makeLog } from '../support/shaped-log.ts';
import { runCliInProcess } from './support.ts';

async function createRepairedSession(isPlain: boolean) {
  const home = createTempHome();
  const { id } = makeLog(home);
  if (isPlain) decompressHome(home);
  const path = findLogs(home)[0]!;
  appendFileSync(path, Buffer.alloc(4096));
  backdateFile(path);
  const original = readFileSync(path);
  expect((await runCliInProcess(['repair', '--yes', '--home', home, '--session', id])).stdout).toContain(
    'repaired',
  );
  const restoreTo = (file: string) =>
    runCliInProcess(['restore', '--home', home, '--session', id, '--to', file]);
  return { original, restoreTo };
}

test.each([
  { isPlain: false, matching: '.jsonl.zstd', mismatching: '.jsonl' },
  { isPlain: true, matching: '.jsonl', mismatching: '.jsonl.zstd' },
])(
  "a repair's $matching original is not written as $mismatching",
  async ({ isPlain, matching, mismatching }) => {
    const { original, restoreTo } = await createRepairedSession(isPlain);
    const outputDirectory = createTempDirectory();
    expect(await restoreTo(join(outputDirectory, `out${mismatching}`))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`ending in ${matching},`),
    });
    expect(readdirSync(outputDirectory)).toEqual([]);
    for (const name of [`out${matching}`, 'out.bak']) {
      expect((await restoreTo(join(outputDirectory, name))).status).toBe(0);
      expect(readFileSync(join(outputDirectory, name)).equals(original)).toBe(true);
    }
  },
);

test.runIf(process.getuid?.() === 0)("as root, the file gets its directory's owner", async () => {
  const { restoreTo } = await createRepairedSession(false);
  const outputDirectory = createTempDirectory();
  chownSync(outputDirectory, 1234, 1234);
  await restoreTo(join(outputDirectory, 'out'));
  expect(statSync(join(outputDirectory, 'out'))).toMatchObject({ uid: 1234, gid: 1234, mode: 0o100600 });
});
