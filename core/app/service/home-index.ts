import type { SessionInfo } from '../protocol/session-filter.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { forEachWithYield } from '../../base/workers/iterate-with-yield.ts';
import { reuseIfEqual } from '../../dsh/home/reuse-if-equal.ts';
import { getLogDirectory, groupSessionLogs } from '../../engine/conversation/sessions/session-logs.ts';
import { createInaccessibleResult } from '../../store/run-log/results.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { SessionRow } from '../protocol/api.ts';
import { computeRowTotals, EMPTY_TOTALS, findUndoableVacuums, type UndoableVacuums } from './home-figures.ts';
import { type HomeInventory, readHomeInventory } from './home-inventory.ts';
import {
  createSessionRow,
  getMeasurementKey,
  type LogMeasurement,
  updateSessionInfo,
} from './session-rows.ts';

const ROW_DEFAULTS = {
  bytes: 0,
  isMeasured: true,
  isVacuumed: false,
  netSavedBytes: 0,
};

const settledRevisionsByRows = new WeakMap<HomeIndex['rows'], Promise<ReadonlyMap<string, string>>>();

/** A store directly under `sessions/`, such as `.segments`, is not a session. */
const isSessionPath = (path: string): boolean => path.split('/').length > 2;

/** The rows and figures of one home, derived from its inventory and measurements. Never persisted: it has titles. */
export class HomeIndex {
  inventory: HomeInventory | undefined;
  rows: ReadonlyMap<string, SessionRow> = new Map();
  totals = EMPTY_TOTALS;
  vacuums: UndoableVacuums = { runIds: new Set() };
  readonly #measurements = new Map<string, LogMeasurement>();
  #sessionsByDirectory = new Map<string, SessionInfo>();
  #measurementCount = 0;
  #rowsKey = '';

  /** A result that did not read the log has no title, so the previous one is retained. */
  recordMeasurement(result: FileResult, { settings }: Pick<RunContext, 'settings'>): void {
    const previous = this.#measurements.get(result.path)?.result;
    this.#measurements.set(result.path, {
      result: { ...result, title: result.title ?? previous?.title, cwd: result.cwd ?? previous?.cwd },
      measurementKey: getMeasurementKey(settings),
    });
    this.#measurementCount++;
  }

  async recordSessions(sessions: readonly SessionInfo[]): Promise<void> {
    const sessionsByDirectory = new Map<string, SessionInfo>();
    await forEachWithYield(sessions, (session) => {
      const directory = getLogDirectory(session);
      sessionsByDirectory.set(directory, reuseIfEqual(this.#sessionsByDirectory.get(directory), session));
    });
    this.#sessionsByDirectory = sessionsByDirectory;
    this.#measurementCount++;
  }

  /** A log in use is read only once, for its title. */
  needsScan({ path, status }: SessionRow): boolean {
    return status === 'deferred' || (status === 'skipped-live' && !this.#measurements.has(path));
  }

  /** By path. That of a log in use is empty, so that it does not change with every write. */
  getSettledRevisions(): Promise<ReadonlyMap<string, string>> {
    const { rows, inventory } = this;
    return settledRevisionsByRows.getOrInsertComputed(rows, async () => {
      const revisions = new Map<string, string>();
      await forEachWithYield(rows, ([path, { liveUntil }]) =>
        revisions.set(path, liveUntil === undefined ? (inventory?.logs.get(path)?.revision ?? '') : ''),
      );
      return revisions;
    });
  }

  /** Reads the home again, unless `isListingCurrent`. Resolves to whether any list may have changed. */
  async update(context: RunContext, isListingCurrent = false): Promise<boolean> {
    const { home, settings, now } = context;
    const inventory = (isListingCurrent && this.inventory) || (await readHomeInventory(home, this.inventory));
    const key = [this.#measurementCount, getMeasurementKey(settings), settings.liveWindowMs].join();
    if (inventory === this.inventory && key === this.#rowsKey && now() < this.totals.expireAt) return false;

    const rows = new Map<string, SessionRow>();
    const logsByDirectory = await groupSessionLogs(inventory.logs.values());
    await forEachWithYield(inventory.logs.values(), (log) => {
      const directory = getLogDirectory(log);
      const scanned = this.#sessionsByDirectory.get(directory);
      const sessionLogs = logsByDirectory.get(directory) ?? [];
      const session =
        scanned && reuseIfEqual(scanned, updateSessionInfo(context, inventory, scanned, sessionLogs));
      // A listing that was not read again may be older than the scan.
      if (session && !isListingCurrent) this.#sessionsByDirectory.set(directory, session);
      const measurement = this.#measurements.get(log.path);
      const row = reuseIfEqual(
        this.rows.get(log.path),
        createSessionRow(context, inventory, log, measurement, session),
      );
      // Such a row has every field of the result that the next row is derived from, so only one of them is retained.
      if (row.isMeasured && row.status === measurement?.result.status) measurement.result = row;
      rows.set(log.path, row);
    });
    for (const entry of inventory.inaccessibleEntries.filter(
      ({ path, reason }) => reason !== 'other-store' || isSessionPath(path),
    ))
      rows.set(entry.path, { ...createInaccessibleResult(entry), ...ROW_DEFAULTS, home });
    if (!isListingCurrent)
      await forEachWithYield(
        this.#measurements.keys(),
        (path) => rows.has(path) || this.#measurements.delete(path),
      );
    const totals = await computeRowTotals(rows.values());
    if (inventory.backups !== this.inventory?.backups)
      this.vacuums = await findUndoableVacuums(home, inventory.backups);
    this.inventory = inventory;
    this.rows = rows;
    this.totals = totals;
    this.#rowsKey = key;
    return true;
  }
}
