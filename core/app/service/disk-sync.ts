import { existsSync, unwatchFile, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { sumBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { getJournalPath } from '../../store/run-log/run-log.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { getHomeState, type SavedState, updateHomes } from '../state/saved-state.ts';
import { HealthChecker } from './health-checker.ts';
import type { ServiceStores } from './job-results.ts';
import { Poller } from './poller.ts';
import { isOfferStale, reconcileOffer, reconcileQueue } from './proposals.ts';
import { scanHome } from './scan-home.ts';

const POLL_INTERVAL_MS = 2000;
/** A window refetches every row on each `revision`, so the rows of a running scan are published at a limited rate. */
const PARTIAL_RESULTS_INTERVAL_MS = 700;
const PARTIAL_RESULTS_INTERVAL_MS_PER_ROW = 0.5;
/** Listing this many logs takes about 50 ms. */
const MAX_LOGS_TO_LIST_FOR_PAGE = 1000;

export interface DiskSyncPorts extends ServiceStores {
  createContext(home: string): RunContext;
  isJobRunning(): boolean;
  onChange(): void;
  onError(error: unknown): void;
}

/** Derives the lists, the figures, the offer and the queue from the disk, whichever program changed it. */
export class DiskSync {
  readonly health: HealthChecker;
  readonly #ports: DiskSyncPorts;
  readonly #serializeReads = pLimit(1);
  readonly #serializeMeasurements = pLimit(1);
  readonly #poller = new Poller(() => this.#poll(), POLL_INTERVAL_MS);
  readonly #watchedJournals = new Set<string>();
  /** A job appends to the journal all the time, and the homes are read when it ends. */
  readonly #onJournalChanged = (): void => void (this.#ports.isJobRunning() || this.refresh(false));
  #measurement: AbortController | undefined;
  /** A call of `readHomes` that has not started reading, so that a later call can share it. */
  #queuedRead: Promise<void> | undefined;
  #nextPartialResultsAt = 0;
  #isClosed = false;

  constructor(ports: DiskSyncPorts) {
    this.#ports = ports;
    this.health = new HealthChecker(ports, () => this.readHomes());
  }

  get isMeasuring(): boolean {
    return this.#measurement !== undefined;
  }

  /** Polls the homes until every returned subscription has been disposed. */
  startPolling(): Disposable {
    return this.#poller.subscribe();
  }

  /** Lists each home again. Opens no log, and never rejects. */
  readHomes(): Promise<void> {
    return (this.#queuedRead ??= this.#updateIndexes(false));
  }

  /** For a page that is being opened. With many logs it shows the last listing, and the next poll updates it. */
  async readHomesUnlessSlow(): Promise<void> {
    if (this.#countRows() <= MAX_LOGS_TO_LIST_FOR_PAGE || !this.#poller.isActive) await this.readHomes();
  }

  #countRows(): number {
    const { preferences, resultCache } = this.#ports;
    return sumBy(preferences.existingHomes, (home) => resultCache.getIndex(home).rows.size);
  }

  /** Like `readHomes`, then measures changed logs. Unless `isForeground`, only for the offer, the queue and the tray. */
  async refresh(isForeground: boolean): Promise<void> {
    // Nothing in a home is read before the first job.
    if (!this.#ports.stateFile.current.started || this.#isClosed) return;
    await this.readHomes();
    await this.measureChanges(isForeground);
  }

  /** Makes the measurements recorded so far visible, at a limited rate. */
  publishPartialResults(): void {
    if (performance.now() < this.#nextPartialResultsAt || this.#serializeReads.activeCount > 0) return;
    this.#nextPartialResultsAt =
      performance.now() +
      Math.max(PARTIAL_RESULTS_INTERVAL_MS, this.#countRows() * PARTIAL_RESULTS_INTERVAL_MS_PER_ROW);
    void this.#updateIndexes(true);
  }

  /** A job needs the worker threads. Its end starts the measurement again. */
  abortMeasurement(): void {
    this.#measurement?.abort();
  }

  /** Resolves when no background measurement has a log open. */
  waitForMeasurement(): Promise<void> {
    return this.#serializeMeasurements(() => undefined);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.abortMeasurement();
    await this.waitForMeasurement();
    await this.#serializeReads(() => this.#watchJournals([]));
  }

  async #poll(): Promise<void> {
    if (this.#ports.isJobRunning()) return;
    await this.readHomes();
    if (this.#serializeMeasurements.pendingCount === 0) void this.measureChanges(true);
  }

  #updateIndexes(isListingCurrent: boolean): Promise<void> {
    const { preferences, resultCache, stateFile, createContext, onChange, onError } = this.#ports;
    return this.#serializeReads(async () => {
      if (!isListingCurrent) this.#queuedRead = undefined;
      const getPublishedValues = (): unknown[] => [
        resultCache.revision,
        preferences.homes,
        preferences.pluginImport,
      ];
      const previousValues = getPublishedValues();
      if (!isListingCurrent) await preferences.refreshHomes();
      const homes = preferences.existingHomes;
      resultCache.retainHomes(homes);
      for (const home of homes)
        if (await resultCache.getIndex(home).update(createContext(home), isListingCurrent))
          resultCache.revision++;
      if (!isListingCurrent) await stateFile.update((state) => homes.reduce(this.#reconcileHome, state));
      this.#watchJournals(this.#isClosed ? [] : homes);
      if (!isDeepStrictEqual(getPublishedValues(), previousValues)) onChange();
    }).catch(onError);
  }

  readonly #reconcileHome = (state: SavedState, home: string): SavedState => {
    const { preferences, resultCache } = this.#ports;
    const index = resultCache.getIndex(home);
    const reconciled = reconcileQueue(reconcileOffer(state, home, index, preferences.settings), home, index);
    return updateHomes(reconciled, [home], () => ({ savedBytes: index.totals.savedBytes }));
  };

  /** Every run of the CLI appends to the journal, so the tray follows it without listing the home periodically. */
  #watchJournals(homes: readonly string[]): void {
    const paths = new Set(homes.map(getJournalPath));
    for (const path of this.#watchedJournals.symmetricDifference(paths)) {
      if (this.#watchedJournals.delete(path)) unwatchFile(path, this.#onJournalChanged);
      else {
        watchFile(path, { persistent: false, interval: POLL_INTERVAL_MS }, this.#onJournalChanged);
        this.#watchedJournals.add(path);
      }
    }
  }

  /** The second half of `refresh`. Does nothing while a job runs. */
  measureChanges(isForeground: boolean): Promise<void> {
    const { preferences, isJobRunning, onError } = this.#ports;
    return this.#serializeMeasurements(async () => {
      for (const home of preferences.existingHomes) {
        if (isJobRunning() || this.#isClosed) return;
        const needsScan = this.#needsScan(home, isForeground);
        const needsCheck = await this.#invalidateFindings(home);
        if ((needsScan || needsCheck) && !isJobRunning() && !this.#isClosed)
          await this.#measureHome(home, needsScan, needsCheck);
      }
    }).catch((error: unknown) => {
      // A home that is unmounted meanwhile fails the scan, and is shown as unavailable instead.
      if (preferences.existingHomes.every(existsSync)) onError(error);
    });
  }

  async #measureHome(home: string, needsScan: boolean, needsCheck: boolean): Promise<void> {
    const { resultCache, createContext, onChange } = this.#ports;
    this.#measurement = new AbortController();
    using cleanup = new DisposableStack();
    cleanup.defer(() => {
      this.#measurement = undefined;
      onChange();
    });
    onChange();
    const context = { ...createContext(home), skipRunLog: true, signal: this.#measurement.signal };
    if (needsScan) await scanHome(context, resultCache.getIndex(home), () => this.publishPartialResults());
    if (needsCheck) await this.health.checkChanges(context);
    await this.readHomes();
  }

  #needsScan(home: string, isForeground: boolean): boolean {
    const { resultCache, stateFile, preferences } = this.#ports;
    const index = resultCache.getIndex(home);
    const { offer, queue } = getHomeState(stateFile.current, home);
    const isListShown = isForeground && resultCache.scannedAt !== null;
    const needsAllRows = isListShown || isOfferStale(stateFile.current, home, preferences.settings);
    if (isForeground && resultCache.cancelledKinds.has('scan')) return false;
    // Only a row that is not measured can need a scan.
    if (index.totals.unmeasuredCount === 0) return false;
    const paths = needsAllRows
      ? index.rows.keys()
      : [...(offer?.items ?? []), ...queue].map(({ path }) => path).values();
    return paths.some((path) => {
      const row = index.rows.get(path);
      return row !== undefined && index.needsScan(row);
    });
  }

  /** Returns whether the check must be repeated now, because the tray shows a count of damaged logs that may be stale. */
  async #invalidateFindings(home: string): Promise<boolean> {
    const { resultCache, onChange } = this.#ports;
    if (!this.health.isResultShown(home) || (await this.health.areFindingsCurrent(home))) return false;
    if (this.health.hasFindings(home)) return true;
    resultCache.checkedAt = null;
    onChange();
    return false;
  }
}
