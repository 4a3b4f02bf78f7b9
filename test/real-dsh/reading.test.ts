import { basename, dirname } from 'node:path';
import { expect, it } from 'vitest';
import { migrateToV3, observeSessions } from '../oracles/loaders.ts';
import { loadDshConversation } from '../core/engine/conversation/expected.ts';
import { getLogAddress, readConversation, readTestHeader } from '../core/engine/conversation/support.ts';
import { vacuumAll } from '../support/operations.ts';
import { copyHome, findLogs } from '../support/homes.ts';
import { copyRealHome } from './harness/real-home.ts';

const getSessionId = (path: string) => basename(dirname(path));

it.each(['0.1.0', '0.1.5'] as const)(
  'reads sessions of real DSH as %s does, before and after a vacuum',
  async (release) => {
    const home = copyHome((await copyRealHome()).home);
    const paths = release === '0.1.0' ? findLogs(home) : await migrateToV3(home);
    expect(paths.length).toBeGreaterThanOrEqual(16);
    const expected = await Promise.all(
      paths.map((path) => loadDshConversation(release, home, { id: getSessionId(path), path })),
    );
    const observed = await observeSessions(release, home);

    for (const vacuumed of [false, true]) {
      if (vacuumed) expect((await vacuumAll(home)).totals.changed).toBeGreaterThan(0);
      for (const [index, path] of paths.entries()) {
        const log = getLogAddress(home, path);
        expect(await readConversation(log, 6)).toEqual(expected[index]);
        const { seen } = observed.find(({ id }) => id === getSessionId(path))!;
        // 0.1.5 leaves out a turn that is still open.
        if (release === '0.1.0') expect((await readTestHeader(log)).turns).toBe(seen!.sessionStats.turns);
      }
    }
  },
);
