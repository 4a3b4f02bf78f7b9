import { isDeepStrictEqual } from 'node:util';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { getFormatters } from '../protocol/i18n/formatters.ts';
import { createReader } from '../../engine/conversation/reader.ts';
import { getOffer } from '../schedule/offers.ts';
import { Scheduler } from '../schedule/scheduler.ts';
import { describeIssue, SettingsFileError } from '../../store/settings/issues.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { Trigger } from '../../base/errors/records.ts';
import type { ServiceAction } from '../protocol/actions.ts';
import { createNotificationContent, type NotificationEvent } from '../presentation/notifications.ts';
import type { AppState, Notice } from '../protocol/api.ts';
import { AppLog } from './app-log.ts';
import { type ApiDependencies, createApi, type ServiceApi } from './create-api.ts';
import { DshMonitor } from './dsh-monitor.ts';
import type { ServiceHost } from './host.ts';
import { type Interruption, JobRunner } from './job-runner.ts';
import { ResultCache } from './result-cache.ts';
import { Operations } from './operations.ts';
import { performAction } from './perform-action.ts';
import { Preferences, type PreviousPreferences } from './preferences.ts';
import { getHomeState, type SavedState } from '../state/saved-state.ts';
import { createStateSnapshot } from './snapshot.ts';
import { StateFeed } from './state-feed.ts';
import { StateFile } from '../state/state-file.ts';
import { DiskSync } from './disk-sync.ts';
import { type JobDependencies, QueueRunner } from './queue-runner.ts';
import { TrashExpirer } from './trash-expirer.ts';
import { MessageSearch } from './message-search.ts';
import { runWeekly } from './weekly-run.ts';

/** Without a visible window, DSH's changes to a home are noticed at this rate, while the schedule is on. */
const BACKGROUND_REFRESH_INTERVAL_MS = 15 * 60_000;

/** The application without its user interface. Electron and `dsh-vacuum ui` each run one. */
export interface Service {
  readonly api: ServiceApi;
  readonly appLog: AppLog;
  getState(): AppState;
  /** Returns a function that unsubscribes. */
  subscribe(listener: (state: AppState) => void): () => void;
  /** Polls DSH and the homes, for a visible window, until the result is disposed. */
  startPolling(): Disposable;
  /** Never rejects. */
  performAction(action: ServiceAction): Promise<void>;
  /** Starts any pending run, for example after system sleep. Resolves when the run has ended. */
  wake(): Promise<void>;
  /** Cancels any job and waits for it to stop, leaving every log intact. */
  close(): Promise<void>;
}

export async function startService(host: ServiceHost): Promise<Service> {
  const { desktop, env, listProcesses, now } = host;
  const appLog = new AppLog(host.configDirectory);
  appLog.write({ event: 'start', version: host.version, shell: desktop ? 'electron' : 'browser' });
  const notices = new Map<Notice['kind'], Notice>();
  const feed = new StateFeed(getState);
  const publishState = (): void => feed.publishThrottled();
  let isStarted = false;
  let backgroundRefreshAt = now();

  const preferences = new Preferences(host, onSettingsChanged);
  const stateFile = new StateFile(host.configDirectory, {
    onChange: onSavedStateChanged,
    onProblem: addNotice,
  });
  const stores = { preferences, stateFile, resultCache: new ResultCache() };
  const dsh = new DshMonitor({
    listProcesses,
    listHomes: () => preferences.homePaths,
    onChange: onDshChanged,
  });
  const reader = createReader();
  const search = new MessageSearch();
  const runner = new JobRunner({
    appLog,
    createContext,
    now,
    releaseLogs,
    onChange: publishState,
    onStartOrEnd: onJobStartedOrEnded,
    onRunLogProblem: (detail) => {
      const issue = { key: 'logFile', code: 'not-writable', detail } as const;
      addNotice({ kind: 'settings-invalid', message: describeIssue(issue), issues: [issue] });
    },
  });
  const diskSync = new DiskSync({
    ...stores,
    createContext,
    isJobRunning: () => runner.running !== null,
    onChange: () => {
      void trashExpirer.updateTimer();
      publishState();
    },
    onError: reportError,
  });
  const jobDependencies: JobDependencies = {
    ...stores,
    dsh,
    runner,
    diskSync,
    operations: new Operations(runner, stores, diskSync),
    createContext,
    now,
    showNotification,
    wakeScheduler: () => void scheduler.wake(),
  };
  const trashExpirer = new TrashExpirer(jobDependencies);
  const queueRunner = new QueueRunner(jobDependencies);
  const scheduler: Scheduler = new Scheduler({
    stateFile,
    now,
    listHomes: () => preferences.homePaths,
    refreshHomes,
    isHomeAvailable: (home) => preferences.existingHomes.includes(home),
    getSettings: () => preferences.settings,
    areSettingsInvalid: () => preferences.problem !== undefined,
    pollDsh: () => dsh.poll(),
    getDshStatus: (home) => dsh.getStatus(home),
    isUserActive: () => desktop?.isUserActive() ?? false,
    isBusy: () => runner.running !== null,
    runScheduled: (homes) => runWeekly(jobDependencies, homes),
    getQueue: () => queueRunner.getQueue(),
    runQueue: () => queueRunner.runReadyItems(),
    notifyOverdue(wait) {
      showNotification({ of: 'overdue', wait });
      return desktop !== undefined;
    },
    onChange: publishState,
    onError: reportError,
  });
  const dependencies: ApiDependencies = {
    ...jobDependencies,
    host,
    appLog,
    reader,
    search,
    queueRunner,
    getState,
    dismissNotices,
  };
  const api = createApi(dependencies);

  function getState(): AppState {
    return createStateSnapshot(dependencies, scheduler.state, [...notices.values()]);
  }

  function createContext(home: string, trigger: Trigger = 'user'): RunContext {
    return { home, trigger, settings: preferences.settings, env, listProcesses, now };
  }

  /** Only Windows refuses to replace a file that is open. */
  async function releaseLogs(home: string): Promise<Disposable | undefined> {
    if (process.platform !== 'win32') return undefined;
    await Promise.all([search.stop(), diskSync.waitForMeasurement()]);
    return reader.releaseLogs(home);
  }

  function showNotification(event: NotificationEvent): void {
    const content =
      desktop && createNotificationContent(event, getState(), getFormatters(preferences.language));
    if (content) desktop.showNotification(content);
  }

  async function refreshHomes(): Promise<void> {
    await preferences.refreshHomes();
    if (!stateFile.current.started || Math.abs(now() - backgroundRefreshAt) < BACKGROUND_REFRESH_INTERVAL_MS)
      return;
    backgroundRefreshAt = now();
    await diskSync.readHomes();
  }

  function onJobStartedOrEnded(): void {
    feed.publishImmediately();
    if (runner.running) return diskSync.abortMeasurement();
    void diskSync.measureChanges(true);
    void scheduler.wake();
  }

  function reportError(error: unknown): void {
    appLog.writeError('service', error);
    addNotice({ kind: 'error', message: getErrorMessage(error) });
  }

  function addNotice(notice: Notice): void {
    if (!notices.has(notice.kind)) appLog.write({ event: 'notice', kind: notice.kind });
    notices.set(notice.kind, notice);
    publishState();
  }

  async function dismissNotices(): Promise<void> {
    notices.clear();
    await preferences.dismissNotices();
    publishState();
  }

  function reportLoginItemError(error: unknown): void {
    appLog.writeError('login-item', error);
    addNotice({ kind: 'login-item-failed', message: getErrorMessage(error) });
  }

  /** The system's switch takes precedence over `settings.openAtLogin`. */
  async function refreshLoginItem(): Promise<void> {
    if (!desktop?.loginItem || !preferences.settings.openAtLogin) return;
    const isEnabled = await desktop.loginItem.refresh();
    if (!isEnabled && !preferences.problem) await preferences.update({ openAtLogin: false });
  }

  async function onSettingsChanged(previous: PreviousPreferences): Promise<void> {
    const { settings, problem } = preferences;
    if (settings.openAtLogin !== previous.settings.openAtLogin)
      await desktop?.loginItem?.setEnabled(settings.openAtLogin).catch(reportLoginItemError);
    if (!settings.enabled) stopScheduledJob('cancelled');
    if (settings.logFile !== previous.settings.logFile) notices.delete('settings-invalid');
    if (!problem && !isDeepStrictEqual(settings, previous.settings)) await saveValidSettings();
    stores.resultCache.revision++;
    await scheduler.reschedule();
    void diskSync.refresh(true);
    void scheduler.wake();
    publishState();
  }

  function saveValidSettings(): Promise<void> {
    return stateFile.update((state) => ({ ...state, lastValidSettings: preferences.settings }));
  }

  /** Notifying from here also covers an offer made by a `dsh-vacuum ui` that runs beside the app. */
  function onSavedStateChanged(state: SavedState, previous: SavedState): void {
    if (!isStarted) return;
    // An offer that is only measured again keeps its `createdAt`.
    const getOfferTimes = (saved: SavedState): Set<number> =>
      new Set(preferences.homePaths.flatMap((home) => getHomeState(saved, home).offer?.createdAt ?? []));
    const offer =
      !getOfferTimes(state).isSubsetOf(getOfferTimes(previous)) && getOffer(state, preferences.homePaths);
    if (offer) showNotification({ of: 'offer', offer });
    if (state.paused) stopScheduledJob('cancelled');
    void scheduler.wake();
    publishState();
  }

  function stopScheduledJob(reason: Interruption): void {
    if (runner.running?.trigger === 'schedule') runner.interrupt(reason);
  }

  function onDshChanged(): void {
    if (dsh.state.dsh === 'running') stopScheduledJob('dsh-running');
    void scheduler.wake();
    publishState();
  }

  function startPolling(): Disposable {
    const subscriptions = new DisposableStack();
    let isPolling = false;
    const startAfterFirstRun = (): void => {
      if (isPolling || !stateFile.current.started) return;
      isPolling = true;
      subscriptions.use(dsh.startPolling());
      subscriptions.use(diskSync.startPolling());
    };
    subscriptions.defer(feed.subscribe(startAfterFirstRun));
    startAfterFirstRun();
    void dsh.poll();
    void diskSync.refresh(true);
    return subscriptions;
  }

  await stateFile.reload();
  await preferences.load(stateFile.current.lastValidSettings);
  await scheduler.reschedule();
  if (stateFile.current.started && !preferences.problem) await saveValidSettings();
  await refreshLoginItem().catch(reportLoginItemError);
  const stopWatchers = [preferences.watch(), stateFile.watch()];
  isStarted = true;
  void diskSync.refresh(false);
  void trashExpirer.expire();
  void scheduler.wake();

  return {
    api,
    appLog,
    getState,
    subscribe: (listener) => feed.subscribe(listener),
    startPolling,
    performAction: (action) =>
      performAction(action, api, dependencies).catch((error: unknown) => {
        // The settings file already has its own notice, which disappears when the file is corrected.
        if (!(error instanceof SettingsFileError)) reportError(error);
      }),
    async wake() {
      await trashExpirer.expire();
      await scheduler.wake();
    },
    async close() {
      for (const stop of stopWatchers) stop();
      await Promise.all([
        scheduler.stop(),
        runner.close(),
        trashExpirer.close(),
        diskSync.close(),
        search.stop(),
        reader.close(),
      ]);
      await stateFile.reload();
      appLog.write({ event: 'stop' });
    },
  };
}
