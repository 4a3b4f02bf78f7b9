import { maxBy, sumBy } from 'es-toolkit';
import { TARGETS } from '../../store/settings/schema.ts';
import type {
  AppState,
  AppStatus,
  JobSummary,
  Notice,
  PluginImportOffer,
  ScheduleState,
} from '../protocol/app-state.ts';
import { getOffer } from '../schedule/offers.ts';
import { sumOverHomes } from '../state/saved-state.ts';
import type { ApiDependencies } from './create-api.ts';
import type { ServiceStores } from './job-results.ts';

export function createStateSnapshot(
  dependencies: ApiDependencies,
  schedule: ScheduleState,
  notices: readonly Notice[],
): AppState {
  const { preferences, stateFile, resultCache, runner, dsh, diskSync, queueRunner, host } = dependencies;
  const { settings, language, homePaths } = preferences;
  const stored = stateFile.current;
  const indexes = preferences.existingHomes.map((home) => resultCache.getIndex(home));
  const offer = getOffer(stored, homePaths);
  const queue = queueRunner.getQueue();

  const state = {
    version: host.version,
    shell: host.desktop ? ('electron' as const) : ('browser' as const),
    canOpenAtLogin: host.desktop?.loginItem !== undefined,
    language,
    firstRun: !stored.started,
    ...dsh.state,
    homes: preferences.homes,
    homesFixed: host.home !== undefined,
    settings,
    areSettingsInvalid: preferences.problem !== undefined,
    targets: TARGETS,
    notices: [...preferences.notices, ...notices],
    pluginImport: getPluginImport(dependencies),
    schedule,
    offer,
    queue,
    job: runner.running,
    lastResult: resultCache.lastResult,
    failure: filterByHomes(stored.failure, homePaths),
    lastVacuum: getLastVacuum(dependencies),
    savedBytes: sumOverHomes(stored, homePaths, 'savedBytes'),
    reclaimableBytes: sumBy(indexes, (index) => index.totals.reclaimableBytes),
    unmeasuredCount: sumBy(indexes, (index) => index.totals.unmeasuredCount),
    isMeasuring: diskSync.isMeasuring,
    cancelledKinds: [...resultCache.cancelledKinds],
    damaged: sumOverHomes(stored, homePaths, 'damaged'),
    scannedAt: resultCache.scannedAt,
    checkedAt: resultCache.checkedAt,
    revision: resultCache.revision,
  };
  return { ...state, status: getAppStatus(state) };
}

const filterByHomes = (job: JobSummary | null, homes: readonly string[]): JobSummary | null =>
  job?.runs.every(({ home }) => homes.includes(home)) ? job : null;

function getPluginImport({
  preferences: { pluginImport },
  stateFile,
}: ServiceStores): PluginImportOffer | null {
  const { pluginImportAnswered, pluginImportValues } = stateFile.current;
  if (!pluginImportAnswered || !pluginImport) return pluginImport;
  const hasNewValues = ![pluginImportValues, '{}'].includes(JSON.stringify(pluginImport.settings));
  return pluginImportValues !== undefined && hasNewValues ? pluginImport : null;
}

/** The newest undoable vacuum on disk, whoever ran it. The stored job adds the runs that were approved with it. */
function getLastVacuum({ preferences, stateFile, resultCache }: ServiceStores): AppState['lastVacuum'] {
  const stored = filterByHomes(stateFile.current.lastVacuum, preferences.homePaths);
  const candidates = preferences.existingHomes.flatMap(
    (home) => resultCache.getIndex(home).vacuums.newest ?? [],
  );
  const newest = maxBy(candidates, ({ at }) => Date.parse(at));
  if (!newest) return null;
  const { home, run } = newest;
  return { runs: stored?.runs.some((other) => other.run === run) ? stored.runs : [{ home, run }] };
}

/** An offer takes precedence over `damaged`, which may persist for weeks and would hide it. */
function getAppStatus(state: Omit<AppState, 'status'>): AppStatus {
  const { job, failure, notices, offer, queue, damaged, schedule } = state;
  if (job) return 'working';
  if (failure || notices.length > 0) return 'attention';
  if (offer && !offer.isPostponed) return 'approval';
  if (damaged > 0) return 'attention';
  if (schedule.paused) return 'off';
  if (queue || schedule.wait) return 'waiting';
  return schedule.nextRunAt === null ? 'off' : 'idle';
}
