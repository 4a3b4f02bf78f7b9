import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { globSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../core/base/errors/failure.ts';
import { isFailure } from '../../core/store/run-log/results.ts';
import { readThroughCache } from '../core/dsh/projection-cache/dsh-cache.ts';
import { observeSessions, RELEASES } from '../oracles/loaders.ts';
import { copyHome, findLogs, listTemporaryFiles, createTempHome } from '../support/homes.ts';
import { readText } from '../support/log-file.ts';
import { performOperation, type OperationRequest } from './operations.ts';
import { SCENARIOS, type Scenario } from './scenarios.ts';

const computeSha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

function computeDigests(
  home: string,
  paths: string[],
  read: (path: string) => string | Buffer = readFileSync,
) {
  return Object.fromEntries(paths.map((path) => [relative(home, path), computeSha256(read(path))]));
}

/** The digests of the logs, the session data, the logs in the trash and quarantine, and the output of `restore --to`. */
export function computeFileDigests(home: string) {
  const others = globSync(
    ['sessions/*/*/.dsh-vacuum/*', 'output/*', 'dsh-vacuum/{trash,quarantine}/**/session*.zstd'],
    { cwd: home },
  );
  return computeDigests(home, [...findLogs(home), ...others.map((path) => join(home, path))]);
}

function readTextOrBytes(path: string) {
  try {
    return readText(path);
  } catch {
    return readFileSync(path);
  }
}

/** A snapshot of each session that DSH opens, by session id and release. */
async function loadDshState(home: string, verifyCache?: boolean) {
  const snapshots = new Map<string, unknown>();
  for (const release of RELEASES) {
    const sessions = await observeSessions(release, home).catch(() => []);
    for (const { id, seen } of sessions) if (seen) snapshots.set(`${id} in ${release}`, seen);
  }
  if (verifyCache) snapshots.set('through its cache', await readThroughCache('0.1.0', copyHome(home)));
  return snapshots;
}

/** Performs `request`, which may have nothing left to do. Asserts that no log fails or is skipped, and returns the change count. */
async function performAgain(home: string, request: OperationRequest) {
  const report = await performOperation(home, request).catch((error) => {
    const hasTarget = ['quarantine', 'delete'].includes(request.operation) || request.run !== undefined;
    if (!(error instanceof UsageError && hasTarget)) throw error;
  });
  if (!report) return 0;
  assert.equal(report.outcome, 'done', report.message);
  const blockedResult = report.files.find((file) => isFailure(file) || file.status === 'skipped-live');
  assert.ok(
    !blockedResult,
    `the next ${request.operation} gives ${blockedResult?.status}: ${blockedResult?.message}`,
  );
  return report.totals.changed;
}

/** One scenario, and the invariants that must hold after any interruption of its operation. */
export class FaultTest {
  readonly #templateHome: string;
  readonly #scenario: Scenario;
  /** Cached, because DSH's loaders are slow and few distinct states occur. */
  readonly #dshStatesByDigest = new Map<string, ReturnType<typeof loadDshState>>();
  #baseline!: { before: Map<string, unknown>; after: Map<string, unknown>; undone: object };

  static async prepare(name: string, sessionCount = 1) {
    const templateHome = createTempHome();
    const faultTest = new FaultTest(templateHome, await SCENARIOS[name]!(templateHome, sessionCount));
    await faultTest.withHome(async (home) => {
      const before = await faultTest.#getDshState(home);
      await performOperation(home, faultTest.request);
      assert.notDeepEqual(
        computeFileDigests(home),
        computeFileDigests(templateHome),
        `${name} changes nothing`,
      );
      await faultTest.#scenario.checkCompleted?.(home);
      const after = await faultTest.#getDshState(home);
      faultTest.#baseline = { before, after, undone: await faultTest.#undoAll(home) };
    });
    return faultTest;
  }

  private constructor(templateHome: string, scenario: Scenario) {
    this.#templateHome = templateHome;
    this.#scenario = scenario;
  }

  get request() {
    return this.#scenario.request;
  }

  get isBestEffort() {
    return this.#scenario.isBestEffort ?? false;
  }

  get expectedCalls() {
    return this.#scenario.expectedCalls ?? ['write', 'sync', 'rename'];
  }

  async withHome<T>(use: (home: string) => Promise<T>) {
    const home = copyHome(this.#templateHome);
    const result = await use(home);
    rmSync(home, { recursive: true });
    return result;
  }

  /** With `retry`, the operation runs again before everything is undone. */
  async assertInvariants(home: string, retry: boolean) {
    const { before, after, undone } = this.#baseline;
    const { requiresRetry, isIrreversible, mayHideSession, checkInterrupted, checkCompleted } =
      this.#scenario;
    const assertDshStateKnown = async () => {
      const current = await this.#getDshState(home);
      for (const key of new Set([...before.keys(), ...current.keys()])) {
        if (mayHideSession && !current.has(key)) continue;
        const isKnown = [before, after].some((known) => isDeepStrictEqual(current.get(key), known.get(key)));
        assert.ok(
          isKnown,
          `DSH's snapshot of ${key} matches neither the old nor the new state: ${JSON.stringify(current.get(key))}`,
        );
      }
    };
    await assertDshStateKnown();
    checkInterrupted?.(home);

    if (retry || requiresRetry) {
      await performAgain(home, this.request);
      await checkCompleted?.(home);
      assert.deepEqual(listTemporaryFiles(home), []);
      assert.deepEqual(await this.#getDshState(home), after);
    }
    const restored = await this.#undoAll(home);
    if (isIrreversible && !retry) await assertDshStateKnown();
    else assert.deepEqual(restored, undone, 'The logs differ from the baseline after undoing everything');
    assert.deepEqual(listTemporaryFiles(home), []);
    assert.deepEqual(globSync('{dsh-vacuum,storages}/**/*.{pending,tmp}', { cwd: home }), []);
  }

  async #undoAll(home: string) {
    const { undo } = this.#scenario;
    // A repair that took two runs takes two restores.
    while (undo && (await performAgain(home, undo)) > 0);
    await performAgain(home, { operation: 'restore' });
    return computeDigests(home, findLogs(home), readTextOrBytes);
  }

  #getDshState(home: string) {
    const caches = globSync('storages/*.json', { cwd: home }).map((path) => join(home, path));
    const state = JSON.stringify(computeDigests(home, [...findLogs(home), ...caches]));
    if (!this.#dshStatesByDigest.has(state))
      this.#dshStatesByDigest.set(state, loadDshState(home, this.#scenario.verifyCache));
    return this.#dshStatesByDigest.get(state)!;
  }
}
