import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

/** Suites that need no DSH, browser or build. Together they must finish within a minute on two cores. */
const UNIT = [
  'test/core/base/**/*.test.ts',
  'test/core/dsh/{format,home,log,releases,validation}/**/*.test.ts',
  'test/core/dsh/process/{dsh-presence,identify-dsh,windows-processes}.test.ts',
  'test/core/dsh/projection-cache/projection-cache.test.ts',
  'test/core/store/{catalog,settings}/*.test.ts',
  'test/core/store/history/migration.test.ts',
  'test/core/engine/diagnosis/{containment,lookahead,rules,text-pipe}.test.ts',
  'test/core/engine/verification/*.test.ts',
  'test/core/engine/transform/join-rules.test.ts',
  'test/core/engine/conversation/{damage,export-file,reader,sanitize-markdown,serialize-message}.test.ts',
  'test/core/operations/doctor/findings.test.ts',
  'test/core/operations/restore/*.test.ts',
  'test/core/operations/vacuum/{bad-input,eligibility,no-hard-links,selection}.test.ts',
  'test/core/app/presentation/*.test.ts',
  'test/cli/{contract,invalid-directories,restore-to,table}.test.ts',
  'test/renderer/translations.test.ts',
];

/**
 * A running DSH blocks every home. So suites that start DSH or a process with its name, and suites that write with
 * the real process list, run one file at a time after the others. Name such a file `*.alone.test.ts`.
 */
const ALONE = 'test/**/*.alone.test.ts';
const REAL_DSH = 'test/real-dsh/**/*.test.ts';

const WITH_ORACLES = { globalSetup: 'test/oracles/global-setup.ts' };

const createProject = (
  name: string,
  groupOrder: number,
  options: TestProjectInlineConfiguration['test'],
): TestProjectInlineConfiguration => ({
  extends: true,
  test: { name, sequence: { groupOrder }, ...options },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    // The default leaves one core idle, which on two cores doubles the time.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 300_000,
    server: { deps: { inline: ['electron-store'] } },
    projects: [
      createProject('unit', 0, { include: UNIT, exclude: [ALONE], env: { FORBID_ORACLES: '1' } }),
      createProject('main', 0, {
        ...WITH_ORACLES,
        include: ['test/**/*.test.{ts,tsx}'],
        exclude: [...UNIT, ALONE, REAL_DSH, '**/node_modules'],
      }),
      createProject('alone', 1, { ...WITH_ORACLES, include: [ALONE], fileParallelism: false }),
      // The first test also waits for DSH to write its home.
      createProject('real-dsh', 2, {
        ...WITH_ORACLES,
        include: [REAL_DSH],
        fileParallelism: false,
        testTimeout: 300_000,
      }),
    ],
  },
});
