/** The methods of `Api` that list what is stored in the homes. None changes anything. */
import { sumBy } from 'es-toolkit';
import { mapWithYield } from '../../base/workers/iterate-with-yield.ts';
import { listQuarantineEntries } from '../../transaction/quarantine/list.ts';
import { STRAY_FILE } from '../../engine/diagnosis/rules/paths.ts';
import { getLogKey } from '../protocol/log-refs.ts';
import { findLogs } from '../../dsh/home/logs.ts';
import { listSessionMoves } from '../../store/history/move-records.ts';
import { listTrashWithExpiry } from '../../transaction/trash/expiry.ts';
import { listTrashEntries } from '../../transaction/trash/list.ts';
import { listOfferedItems } from '../schedule/offers.ts';
import type { Api, BackupSummary, PageRequest, WithHome } from '../protocol/api.ts';
import { computeBackupTotals } from './home-figures.ts';
import type { JobDependencies } from './queue-runner.ts';
import { StoredNameReader } from './stored-names.ts';
import { RunHistory } from './run-history.ts';

type ListApi = Pick<
  Api,
  | 'listSessions'
  | 'listFindings'
  | 'listRuns'
  | 'listRunFiles'
  | 'listBackups'
  | 'getBackupTotals'
  | 'listQuarantined'
  | 'listTrash'
  | 'getTrashTotals'
  | 'listOfferedCleanup'
>;

const selectPage = <Item>(items: readonly Item[], page?: PageRequest | null): readonly Item[] =>
  page ? items.slice(page.offset, page.offset + page.limit) : items;

export function createListApi({
  preferences,
  resultCache,
  stateFile,
  diskSync,
  createContext,
}: JobDependencies): ListApi {
  const runHistory = new RunHistory();
  const [strayNames, quarantineNames, trashNames] = [
    new StoredNameReader(),
    new StoredNameReader(),
    new StoredNameReader(),
  ];

  async function listAcrossHomes<Item>(
    list: (home: string) => Promise<readonly Item[]>,
  ): Promise<WithHome<Item>[]> {
    const itemsByHome = preferences.existingHomes.map(async (home) =>
      (await list(home)).map((item) => ({ ...item, home })),
    );
    return (await Promise.all(itemsByHome)).flat();
  }

  /** Later pages use the listing that the first one read. */
  async function readHomesForPage(page?: PageRequest): Promise<void> {
    if (!page?.offset) await diskSync.readHomesUnlessSlow();
  }

  const iterateSummaries = (home: string): IteratorObject<BackupSummary, undefined> =>
    (resultCache.getIndex(home).inventory?.backups.summaries ?? []).values();

  return {
    listSessions: async () => resultCache.listSessions(preferences.existingHomes),
    async listFindings() {
      const diagnoses = resultCache.listFindings(preferences.existingHomes);
      const strays = await strayNames.addNames(
        diagnoses.filter(({ findings }) => findings.some(({ kind }) => kind === STRAY_FILE.kind)),
      );
      const straysByKey = new Map(strays.map((stray) => [getLogKey(stray), stray]));
      return diagnoses.map((diagnosis) => straysByKey.get(getLogKey(diagnosis)) ?? diagnosis);
    },

    async listRuns(page) {
      await readHomesForPage(page);
      const runs = await listAcrossHomes((home) => runHistory.listRuns(createContext(home)));
      runs.sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
      const pageRuns = selectPage(runs, page);
      const undoableRunIds = new Set<string>();
      for (const [home, homeRuns] of Map.groupBy(pageRuns, (run) => run.home)) {
        const hasMove = homeRuns.some(({ operation }) => operation === 'move');
        const moves = hasMove ? await listSessionMoves(home, await findLogs(home)) : [];
        for (const { run } of [...moves, ...(await listTrashEntries(home))]) undoableRunIds.add(run);
        for (const run of resultCache.getIndex(home).vacuums.runIds) undoableRunIds.add(run);
      }
      return pageRuns.map((run) => ({ ...run, restorable: undoableRunIds.has(run.run) }));
    },
    async listRunFiles({ home, run, ...page }) {
      preferences.assertKnownHomes([home]);
      return selectPage(await runHistory.listFiles(createContext(home), run), page);
    },

    async listBackups(page) {
      await readHomesForPage(page);
      const entries = preferences.existingHomes
        .values()
        .flatMap((home) => iterateSummaries(home).map((summary) => ({ summary, home })));
      const pageEntries = page ? entries.drop(page.offset).take(page.limit) : entries;
      return mapWithYield(pageEntries, ({ summary, home }) => ({ ...summary, home }));
    },
    async getBackupTotals() {
      await readHomesForPage();
      return computeBackupTotals(preferences.existingHomes.values().flatMap(iterateSummaries));
    },

    listQuarantined: async () => quarantineNames.addNames(await listAcrossHomes(listQuarantineEntries)),

    async listTrash(page) {
      const entries = await listAcrossHomes((home) => listTrashWithExpiry(createContext(home)));
      entries.sort((a, b) => b.movedAt - a.movedAt);
      return trashNames.addNames(
        selectPage(entries, page).map(({ files, positions, batchKey, ...entry }) => ({
          ...entry,
          location: files[0].location,
        })),
      );
    },
    async getTrashTotals() {
      const entries = await listAcrossHomes(listTrashEntries);
      return { itemCount: entries.length, bytes: sumBy(entries, ({ bytes }) => bytes) };
    },

    async listOfferedCleanup({ task, ...page }) {
      const items = listOfferedItems(stateFile.current, preferences.homePaths).filter(
        (item) => item.task === task,
      );
      return selectPage(items, page).map(({ home, path, savedBytes, trashedBytes = 0 }) => ({
        home,
        path,
        task,
        savedBytes,
        trashedBytes,
      }));
    },
  };
}
