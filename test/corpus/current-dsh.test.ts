/** Logs that current DSH wrote and opens. They are not part of the project. */
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runVacuum } from '../../core/operations/vacuum/run-vacuum.ts';
import { diagnoseHome, repairHome, readSessionFiles } from '../core/operations/doctor/support.ts';
import { createTestContext } from '../support/context.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../support/operations.ts';
import { backdateLogs, readTexts, createTempHome } from '../support/homes.ts';

const CORPUS_DIRECTORY = resolve(import.meta.dirname, '../../../shared/corpus');
const isCorpusAbsent = !existsSync(CORPUS_DIRECTORY);
if (isCorpusAbsent) console.warn(`The corpus suite is skipped: ${CORPUS_DIRECTORY} does not exist.`);

function extractHome(name: string) {
  const home = createTempHome();
  execFileSync('tar', ['xzf', join(CORPUS_DIRECTORY, `${name}.tar.gz`), '-C', home]);
  backdateLogs(home);
  return home;
}

describe.skipIf(isCorpusAbsent)('the corpus in ../shared/corpus', () => {
  test.each([
    ['home', 17],
    ['snapshots-v4', 375],
    ['snapshots-v3', 166],
  ])('%s: all %i logs are healthy, and repair --compat changes no byte', async (name, logCount) => {
    const home = extractHome(name);
    const before = readSessionFiles(home);
    const diagnoses = await diagnoseHome(home);
    expect(diagnoses).toHaveLength(logCount);
    expect(diagnoses.filter(({ status, findings }) => status !== 'healthy' || findings.length > 0)).toEqual(
      [],
    );
    await repairHome(home, { all: true, compat: true });
    expect(readSessionFiles(home)).toEqual(before);
  });

  test('home: scan, vacuum and restore succeed, and the text is restored exactly', async () => {
    const home = extractHome('home');
    const texts = readTexts(home);
    const scan = await runVacuum(createTestContext(home), { shouldApply: false, all: true });
    assertStatuses(scan, 'would-vacuum', 'below-threshold');
    assertStatuses(await vacuumAll(home), 'vacuumed', 'below-threshold');
    expect((await diagnoseHome(home)).filter(({ status }) => status !== 'healthy')).toEqual([]);
    assertStatuses(await restoreHome(home), 'restored', 'nothing-to-restore');
    expect(readTexts(home)).toEqual(texts);
  });
});
