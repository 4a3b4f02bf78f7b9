import { expect, test } from 'vitest';
import { migrateToV3 } from '../../../oracles/loaders.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { backdateLogs, createTempHome } from '../../../support/homes.ts';
import { continueLog, writeRichLog } from '../../../support/rich-log.ts';
import { diagnoseHome, repairHome, readSessionFiles, THOROUGH } from './support.ts';

const LOG_COUNT = 10 * THOROUGH;

async function expectHealthy(home: string, count: number) {
  const diagnoses = await diagnoseHome(home);
  expect(diagnoses).toHaveLength(count);
  expect(diagnoses.filter(({ status }) => status !== 'healthy')).toEqual([]);
  const before = readSessionFiles(home);
  await repairHome(home, { compat: true });
  expect(readSessionFiles(home)).toEqual(before);
}

test.each([
  [4, 'zstd'],
  [4, 'plain'],
  [0, 'zstd'],
  [0, 'plain'],
  [1, 'zstd'],
  [2, 'zstd'],
  [3, 'zstd'],
  [3, 'plain'],
] as const)(
  'valid v%i %s logs are healthy, also once vacuumed, continued and migrated',
  async (version, container) => {
    const home = createTempHome();
    const logs = Array.from({ length: LOG_COUNT }, (_, index) =>
      writeRichLog(home, LOG_COUNT + index, { version, container, ranges: version > 0 }),
    );
    await expectHealthy(home, LOG_COUNT);

    await vacuumAll(home);
    await expectHealthy(home, LOG_COUNT);

    logs.forEach(({ path }, seed) => continueLog(path, seed));
    backdateLogs(home);
    await expectHealthy(home, LOG_COUNT);

    if (version >= 3) return;
    await migrateToV3(home, { keepOld: true });
    await expectHealthy(home, 2 * LOG_COUNT);
  },
);
