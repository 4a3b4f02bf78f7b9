import { sumBy } from 'es-toolkit';
import type { Trigger } from '../../base/errors/records.ts';
import { isChange } from '../../store/run-log/results.ts';
import type { Diagnosis, JobResult } from '../protocol/api.ts';
import { proposeOffer } from '../schedule/offers.ts';
import { createWorkItem } from '../schedule/workload.ts';
import { type SavedState, sumOverHomes } from '../state/saved-state.ts';
import { isNotable } from './job-results.ts';
import { summarizeJob } from './job-runner.ts';
import { createProposal } from './proposals.ts';
import type { JobDependencies } from './queue-runner.ts';

const isRebuildable = ({ findings }: Diagnosis): boolean =>
  findings.some(({ remedy }) => remedy === 'rebuild');

/** An error in one home does not stop the work on the others. */
const hasCompleted = ({ outcome }: JobResult): boolean => outcome === 'done' || outcome === 'error';

/**
 * Checks health, vacuums if `dryRun` is off, and offers whatever else can be freed. It never cleans up unasked.
 * Resolves to false if the run must be repeated: it was refused, or interrupted by DSH, Quit or Pause.
 */
export async function runWeekly(dependencies: JobDependencies, homes: readonly string[]): Promise<boolean> {
  const { preferences, stateFile, operations, runner, dsh, showNotification } = dependencies;
  using _polling = dsh.startPolling();
  const results: JobResult[] = [];
  const runStep = async (job: Promise<JobResult>): Promise<boolean> => {
    const result = await job;
    // An interruption that came too late to stop the job must still stop the run.
    const outcome = result.outcome === 'busy' ? 'busy' : (runner.interruption ?? result.outcome);
    results.push({ ...result, outcome });
    return hasCompleted({ ...result, outcome });
  };

  const hasRunAll =
    (await runStep(checkHealth(dependencies, homes))) &&
    (preferences.settings.dryRun || (await runStep(operations.vacuumHomes(homes)))) &&
    (await measureAndOffer(dependencies, homes, 'schedule', runStep));
  const notable = results.find(({ runs }) => runs.length > 0) ?? results.findLast(isNotable);
  if (notable) showNotification({ of: 'result', job: summarizeJob(notable) });
  return (
    hasRunAll || (results.at(-1)?.outcome === 'cancelled' && !runner.isClosed && !stateFile.current.paused)
  );
}

async function checkHealth(dependencies: JobDependencies, homes: readonly string[]): Promise<JobResult> {
  const { stateFile, operations, showNotification } = dependencies;
  const countBefore = sumOverHomes(stateFile.current, homes, 'damaged');
  const health = await operations.checkHealth(homes, 'schedule');
  const count = sumOverHomes(stateFile.current, homes, 'damaged');
  const rebuildableCount = health.files.filter(isRebuildable).length;
  if (count > countBefore) showNotification({ of: 'damage', count, rebuildableCount });
  return health;
}

/** Replaces the offers of `homes`. `runStep` awaits each job, and stops the sequence by resolving to false. */
export async function measureAndOffer(
  { operations, stateFile, resultCache, preferences, now }: JobDependencies,
  homes: readonly string[],
  trigger: Trigger,
  runStep: (job: Promise<JobResult>) => Promise<boolean>,
): Promise<boolean> {
  if (!(await runStep(operations.scan(homes, trigger)))) return false;
  const preview = operations.previewCleanup(homes, trigger);
  if (!(await runStep(preview))) return false;
  const candidates = (await preview).files.filter(isChange);
  const { settings } = preferences;
  const isAutomatic = trigger === 'schedule' && !settings.dryRun;

  const proposeForHome = (state: SavedState, home: string): SavedState => {
    const cleanupItems = candidates
      .filter((file) => file.home === home)
      .map((file) => createWorkItem(file, file.task));
    const proposal = createProposal(resultCache.getIndex(home), cleanupItems, settings);
    // After an automatic vacuum, the logs over `maxFilesPerRun` wait for the next one.
    const items = isAutomatic ? cleanupItems : proposal.items;
    const cleanupBytes = sumBy(cleanupItems, ({ savedBytes, trashedBytes = 0 }) => savedBytes + trashedBytes);
    const isWorthOffering = items.length > cleanupItems.length || cleanupBytes >= settings.minSavingBytes;
    return proposeOffer(state, home, {
      ...proposal,
      items: isWorthOffering ? items : [],
      createdAt: now(),
      isPostponed: false,
    });
  };
  await stateFile.update((state) => homes.reduce(proposeForHome, state));
  return true;
}
