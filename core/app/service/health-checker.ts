import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '../../base/errors/records.ts';
import { forEachWithYield } from '../../base/workers/iterate-with-yield.ts';
import { findStrayLogs } from '../../dsh/home/stray-logs.ts';
import { DUPLICATE_FOLDER, MISPLACED_FOLDER } from '../../engine/diagnosis/rules/paths.ts';
import { runDoctor } from '../../operations/doctor/run-doctor.ts';
import { resolveTarget } from '../../store/settings/schema.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { Diagnosis } from '../protocol/api.ts';
import { getHomeState, updateHomes } from '../state/saved-state.ts';
import type { HomeInventory } from './home-inventory.ts';
import type { ServiceStores } from './job-results.ts';
import type { HomeFindings } from './result-cache.ts';

/** With these findings, a log's header may name another session, whose diagnosis then changes too. */
const CROSS_SESSION_KINDS: ReadonlySet<string> = new Set([DUPLICATE_FOLDER.kind, MISPLACED_FOLDER.kind]);

/** All generations and copies of a session have the same directory name. */
const getSessionName = (path: string): string | undefined => path.split('/', 3)[2];

/** Returns the paths that only one map has, or whose values differ. */
async function listChangedPaths<Value>(
  previous: ReadonlyMap<string, Value>,
  current: ReadonlyMap<string, Value>,
): Promise<string[]> {
  const paths: string[] = [];
  await forEachWithYield(current, ([path, value]) => previous.get(path) !== value && paths.push(path));
  await forEachWithYield(previous.keys(), (path) => current.has(path) || paths.push(path));
  return paths;
}

/** The majority's encoding is the expected one, so in such a home one log can change the diagnosis of all. */
function hasMixedEncodings({ logs }: HomeInventory): boolean {
  const encoding = logs.values().next().value?.encoding;
  return logs.values().some((log) => log.encoding !== encoding);
}

/** Keeps the findings of each home. After a change it checks only the sessions whose diagnosis can differ. */
export class HealthChecker {
  readonly #stores: ServiceStores;
  readonly #readHomes: () => Promise<void>;

  constructor(stores: ServiceStores, readHomes: () => Promise<void>) {
    this.#stores = stores;
    this.#readHomes = readHomes;
  }

  /** Whether the tray or the window shows the result of a check of `home`. */
  isResultShown(home: string): boolean {
    return this.#countDamaged(home) > 0 || this.#stores.resultCache.checkedAt !== null;
  }

  hasFindings(home: string): boolean {
    return this.#countDamaged(home) > 0 || this.#stores.resultCache.listFindings([home]).length > 0;
  }

  async areFindingsCurrent(home: string): Promise<boolean> {
    const findings = this.#getFindings(home);
    if (!findings) return false;
    const revisions = await this.#stores.resultCache.getIndex(home).getSettledRevisions();
    if (
      revisions !== findings.revisions &&
      (await listChangedPaths(findings.revisions, revisions)).length > 0
    )
      return false;
    // The inventory does not list stray files.
    return findings.diagnoses.every(({ path }) => existsSync(join(home, path)));
  }

  /** Checks every log of `context.home`. */
  async checkHome(context: RunContext): Promise<RunReport<Diagnosis>> {
    await this.#readHomes();
    const revisions = await this.#stores.resultCache.getIndex(context.home).getSettledRevisions();
    const report = await runDoctor(context, { target: resolveTarget(context.settings) });
    await this.#recordFindings(context, report, revisions);
    return report;
  }

  /**
   * Checks the sessions that have changed since the last check, and those with findings. While no result is shown,
   * only changes since `inventoryBeforeJob` count: a job can bring damage back, but does not start a check of the home.
   */
  async checkChanges(context: RunContext, inventoryBeforeJob?: HomeInventory): Promise<void> {
    const { home } = context;
    await this.#readHomes();
    const index = this.#stores.resultCache.getIndex(home);
    const { inventory } = index;
    const revisions = await index.getSettledRevisions();
    const previous = this.#getFindings(home);
    const includesEarlierChanges = !inventoryBeforeJob || this.isResultShown(home);
    if (!inventory || hasMixedEncodings(inventory) || (includesEarlierChanges && !previous))
      return void (await this.checkHome(context));

    const changedPaths = new Set([
      ...(inventoryBeforeJob ? await listChangedPaths(inventoryBeforeJob.logs, inventory.logs) : []),
      ...(previous && includesEarlierChanges ? await listChangedPaths(previous.revisions, revisions) : []),
    ]);
    const otherPaths = [...(previous?.diagnoses ?? []), ...(await findStrayLogs(home))].map(
      ({ path }) => path,
    );
    const sessionNames = new Set<string | undefined>();
    await forEachWithYield([...changedPaths, ...otherPaths], (path) =>
      sessionNames.add(getSessionName(path)),
    );
    const paths = [...otherPaths];
    const checkedRevisions = new Map<string, string>();
    await forEachWithYield(revisions, ([path, revision]) => {
      const isSelected = sessionNames.has(getSessionName(path));
      if (isSelected) paths.push(path);
      const checkedRevision = isSelected ? revision : previous?.revisions.get(path);
      if (checkedRevision !== undefined) checkedRevisions.set(path, checkedRevision);
    });

    const report = await runDoctor(context, { target: resolveTarget(context.settings), paths });
    const affectsOtherSessions = report.files.some(
      ({ path, findings }) =>
        changedPaths.has(path) && findings.some(({ kind }) => CROSS_SESSION_KINDS.has(kind)),
    );
    if (affectsOtherSessions) await this.checkHome(context);
    else await this.#recordFindings(context, report, checkedRevisions);
  }

  #countDamaged(home: string): number {
    return getHomeState(this.#stores.stateFile.current, home).damaged;
  }

  /** Undefined if they are for another target release. */
  #getFindings(home: string): HomeFindings | undefined {
    const { resultCache, preferences } = this.#stores;
    const findings = resultCache.findingsByHome.get(home);
    return findings?.target === resolveTarget(preferences.settings) ? findings : undefined;
  }

  /** `report` must cover every log that had findings. */
  async #recordFindings(
    { home, settings }: RunContext,
    report: RunReport<Diagnosis>,
    revisions: HomeFindings['revisions'],
  ): Promise<void> {
    if (report.outcome !== 'done') return;
    const { resultCache, stateFile } = this.#stores;
    const diagnoses = report.files
      .filter(({ status, findings }) => status !== 'healthy' || findings.length > 0)
      .map((diagnosis) => ({ ...diagnosis, home }));
    const damaged = diagnoses.filter(({ status }) => status === 'damaged').length;
    resultCache.findingsByHome.set(home, { diagnoses, target: resolveTarget(settings), revisions });
    resultCache.revision++;
    await stateFile.update((state) => updateHomes(state, [home], () => ({ damaged })));
  }
}
