/** After each random action, compares every figure and reason to wait with values computed from the disk alone. */
import { existsSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { sum, sumBy } from 'es-toolkit';
import { expect, test } from 'vitest';
import type { Wait } from '../../../../core/app/protocol/api.ts';
import { computeTreeSize, copySessions, createTempHome, findLogs } from '../../../support/homes.ts';
import { backdateFile, readText } from '../../../support/log-file.ts';
import { vacuumAll, vacuumHome } from '../../../support/operations.ts';
import { Random } from '../../../support/random.ts';
import { writeRichLog } from '../../../support/rich-log.ts';
import { writeV4Log } from './fixtures.ts';
import { createServiceFixture, WEEK_MS } from './harness.ts';

const SEEDS = (process.env.SERVICE_SEEDS ?? '1,7').split(',').map(Number);
const STEP_COUNT = 30;
const LIVE_WINDOW_MS = 600_000;

class Simulation {
  readonly home = createTempHome();
  readonly fixture = createServiceFixture([this.home], { enabled: true });
  readonly configPath = join(this.fixture.configDirectory, 'config.json');
  readonly random: Random;
  /** By absolute path. A log is vacuumed exactly when its text differs from this. */
  readonly originalTexts = new Map<string, string>();
  /** The size of each log when it was last seen not vacuumed. A restore may change it. */
  readonly originalSizes = new Map<string, number>();
  app!: Awaited<ReturnType<Simulation['fixture']['start']>>;
  isPaused = false;
  keepOriginal = false;
  /** Set while config.json is invalid. */
  validConfig: Buffer | undefined;

  constructor(seed: number) {
    this.random = new Random(seed);
    for (let count = 0; count < 3; count++) this.addSession();
  }

  get now() {
    return Date.now() + this.fixture.clockOffsetMs;
  }

  addSession() {
    const seed = this.originalSizes.size + 1;
    const options = { turns: 3, words: 100, fork: false, unfinished: false, rowsPerFrame: 1 };
    const { path } = seed % 2 ? writeV4Log(this.home, seed) : writeRichLog(this.home, seed, options);
    this.originalTexts.set(path, readText(path));
    this.originalSizes.set(path, statSync(path).size);
  }

  pickLogs() {
    return findLogs(this.home)
      .filter(() => this.random.nextBoolean(0.6))
      .map((file) => ({ home: this.home, path: toHomePath(this.home, file) }));
  }

  getLiveUntil(file: string) {
    const until = Math.ceil(statSync(file).mtimeMs) + LIVE_WINDOW_MS;
    return until > this.now ? until : undefined;
  }
}

const toHomePath = (home: string, file: string) => relative(home, file).replaceAll('\\', '/');

const ACTIONS: Record<string, (simulation: Simulation) => unknown> = {
  scan: ({ app }) => app.api.scan(),
  scanFromTray: ({ app }) => app.performAction({ do: 'scan' }),
  vacuum: (simulation) => simulation.app.api.vacuum({ logs: simulation.pickLogs() }),
  approve: ({ app }) => app.getState().offer && app.api.approve({ id: app.getState().offer!.id }),
  postpone: ({ app }) => app.getState().offer && app.api.postponeOffer(app.getState().offer!),
  undo: ({ app }) => app.getState().lastVacuum && app.api.restoreRuns(app.getState().lastVacuum!),
  forget: (simulation) =>
    simulation.app.api.forget({
      logs: simulation.pickLogs(),
      what: simulation.random.pick(['originals', 'everything'] as const),
    }),
  deleteSession: (simulation) =>
    simulation.app.api.deleteSessions({ logs: simulation.pickLogs().slice(0, 1) }),
  togglePause: (simulation) =>
    simulation.app.api.setPaused({ paused: (simulation.isPaused = !simulation.isPaused) }),
  toggleKeepOriginal: (simulation) =>
    simulation.validConfig ??
    simulation.app.api.updateSettings({ keepOriginal: (simulation.keepOriginal = !simulation.keepOriginal) }),
  toggleDsh: ({ fixture }) => (fixture.dshRunning = !fixture.dshRunning),
  toggleConfigValidity(simulation) {
    const { configPath, validConfig } = simulation;
    simulation.validConfig = validConfig ? undefined : readFileSync(configPath);
    writeFileSync(configPath, validConfig ?? '{');
  },
  advanceMinutes: ({ fixture }) => (fixture.clockOffsetMs += LIVE_WINDOW_MS + 60_000),
  advanceWeek: ({ fixture }) => (fixture.clockOffsetMs += WEEK_MS),
  async restart(simulation) {
    await simulation.app.close();
    simulation.app = await simulation.fixture.start();
  },
  addSession: (simulation) => simulation.addSession(),
  useSession(simulation) {
    const time = Math.floor(simulation.now / 1000);
    for (const { path } of simulation.pickLogs().slice(0, 1))
      utimesSync(join(simulation.home, path), time, time);
  },
  removeSession(simulation) {
    for (const { path } of simulation.pickLogs().slice(0, 1))
      rmSync(dirname(join(simulation.home, path)), { recursive: true });
  },
  vacuumFromCli: (simulation) =>
    vacuumHome(
      simulation.home,
      { paths: simulation.pickLogs().map(({ path }) => path) },
      { now: () => simulation.now },
    ),
  async unmountBriefly(simulation) {
    const { home } = simulation;
    renameSync(home, `${home}-unmounted`);
    simulation.fixture.clockOffsetMs += WEEK_MS;
    await assertWaits(simulation);
    renameSync(`${home}-unmounted`, home);
  },
};

/** Vacuums a copy of the home, and returns by how much each session's directory shrank, by the log's path. */
async function measureSavings({ home, keepOriginal }: Simulation) {
  const copy = copySessions(home);
  findLogs(copy).forEach(backdateFile);
  const sizesBefore = findLogs(copy).map((file) => [file, computeTreeSize(dirname(file))] as const);
  await vacuumAll(copy, { keepOriginal });
  const savings = new Map(
    sizesBefore.map(([file, size]) => [toHomePath(copy, file), size - computeTreeSize(dirname(file))]),
  );
  rmSync(copy, { recursive: true });
  return savings;
}

async function assertFigures(simulation: Simulation) {
  const { app, home, originalSizes } = simulation;
  const { savedBytes, reclaimableBytes, unmeasuredCount, scannedAt, offer, queue, failure } = app.getState();
  const files = findLogs(home);
  const rows = await app.api.listSessions();
  const isVacuumed = (file: string) => readText(file) !== simulation.originalTexts.get(file);
  for (const file of files) if (!isVacuumed(file)) originalSizes.set(file, statSync(file).size);
  expect(failure?.message).toBeUndefined();
  expect(Object.fromEntries(rows.map((row) => [join(home, row.path), row.bytes]))).toEqual(
    Object.fromEntries(files.map((file) => [file, statSync(file).size])),
  );
  expect((await app.api.getUsage())[0]!.bytes).toBe(computeTreeSize(home));
  expect(savedBytes).toBe(
    sumBy(files.filter(isVacuumed), (file) => originalSizes.get(file)! - computeTreeSize(dirname(file))),
  );

  const savings = await measureSavings(simulation);
  const sumSavings = (logs: readonly { path: string }[]) => sum(logs.map(({ path }) => savings.get(path)!));
  const isLive = ({ path }: { path: string }) => simulation.getLiveUntil(join(home, path)) !== undefined;
  expect(reclaimableBytes).toBe(sumSavings(rows.filter(({ isMeasured }) => isMeasured)));
  expect(unmeasuredCount).toBe(
    rows.filter((row) => isLive(row) || (scannedAt === null && !row.isMeasured)).length,
  );
  // A log in use keeps the figure that it had when it was last measured.
  for (const workload of [offer, queue])
    if (workload && !workload.logs.some(isLive))
      expect(workload.vacuum.savedBytes).toBe(sumSavings(workload.logs));
}

async function assertWaits(simulation: Simulation) {
  const { fixture, home } = simulation;
  const { queue, schedule } = await simulation.app.settle();
  const queuedFiles = queue?.logs.map(({ path }) => join(home, path)) ?? [];
  const isTrue = ({ reason, until }: Wait) =>
    ({
      paused: () => simulation.isPaused,
      'settings-invalid': () => simulation.validConfig !== undefined,
      'home-unavailable': () => !existsSync(home),
      'dsh-running': () => fixture.dshRunning,
      'recently-written': () => queuedFiles.some((file) => simulation.getLiveUntil(file) === until),
    })[reason as string]?.() ?? false;
  expect(
    [...(queue?.waits ?? []), ...(schedule.wait ? [schedule.wait] : [])].filter((wait) => !isTrue(wait)),
  ).toEqual([]);
  // Whatever is still pending has a reason.
  expect(sumBy([...(queue?.waits ?? [])], ({ itemCount }) => itemCount)).toBe(
    queuedFiles.length + sumBy([...(queue?.cleanup ?? [])], ({ itemCount }) => itemCount),
  );
  expect(schedule.wait !== null).toBe((schedule.nextRunAt ?? Infinity) <= simulation.now);
  if (queue?.waits.some(({ reason }) => reason === 'dsh-running') && queue.cleanup.length === 0)
    expect(queuedFiles.some((file) => !file.includes('.v4.'))).toBe(true);
}

test.each(SEEDS)(
  'every figure and every reason to wait is true, with seed %i',
  { timeout: 180_000 },
  async (seed) => {
    const simulation = new Simulation(seed);
    simulation.app = await simulation.fixture.start();
    // The blocking conditions are lifted more often than they are set, so that work gets done.
    const listNames = () => [
      ...Object.keys(ACTIONS),
      ...['vacuum', 'approve', 'scan', 'scanFromTray', 'undo', 'toggleDsh'],
      ...Array(simulation.isPaused ? 5 : 0).fill('togglePause'),
      ...Array(simulation.validConfig ? 8 : 0).fill('toggleConfigValidity'),
    ];
    const performedNames: string[] = [];
    for (let step = 0; step < STEP_COUNT; step++) {
      const name = simulation.random.pick(listNames());
      performedNames.push(name);
      try {
        await ACTIONS[name]!(simulation);
        await assertWaits(simulation);
        await assertFigures(simulation);
      } catch (error) {
        throw new Error(`Seed ${seed} failed after: ${performedNames.join(', ')}`, { cause: error });
      }
    }
  },
);
