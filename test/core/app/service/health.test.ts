import { globSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { vacuumAll } from '../../../support/operations.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { createServiceFixture } from './harness.ts';
import { createSession, flipBit, importIntoDatabase } from './scenarios.ts';

test.each([
  [0, /^The damage can be rebuilt exactly/],
  [1, /^1 of them can be rebuilt exactly/],
])(
  'with %i other damaged logs, the weekly notification reports rebuildable damage',
  async (otherCount, expectedBody) => {
    const { home, path } = createSession();
    await vacuumAll(home);
    const expected = readFileSync(path);
    flipBit(path);
    if (otherCount > 0) writeBackdatedFile(makeLog(home, 'small', { seed: 2 }).path, Buffer.alloc(512), 'a');
    const fixture = createServiceFixture([home], { enabled: true });
    const app = await fixture.start();
    await app.advanceWeek();
    expect(fixture.notifications[0]).toMatchObject({
      view: 'health',
      body: expect.stringMatching(expectedBody),
    });

    await app.api.repair({ logs: await app.api.listFindings() });
    expect(readFileSync(path).equals(expected)).toBe(true);
  },
);

test('the weekly run adds missing parity', async () => {
  const { home, path } = createSession();
  await vacuumAll(home);
  const app = await createServiceFixture([home], { enabled: true }).start();
  for (const file of globSync(join(dirname(path), '.dsh-vacuum/*parity*'))) rmSync(file);
  expect(await app.api.listBackups()).toMatchObject([{ parityBytes: 0 }]);
  await app.advanceWeek();
  expect((await app.api.listBackups())[0]!.parityBytes).toBeGreaterThan(0);
});

test("a session in DSH's database is flagged in the list, header and export, and is not offered", async () => {
  const { home, id } = createSession();
  importIntoDatabase(home, id);
  const app = await createServiceFixture([home], { enabled: true }).start();
  await app.advanceWeek();
  expect(app.getState().offer).toBeNull();
  const { api } = app.openWindow();
  const row = (await api.listSessions()).find((session) => session.id === id)!;
  expect(row).toMatchObject({ inDatabase: true, reason: 'in-database' });
  expect(await api.readHeader(row)).toMatchObject({ inDatabase: true });
  expect(await api.exportSession({ ...row, format: 'md' })).toMatchObject({ inDatabase: true });
});
