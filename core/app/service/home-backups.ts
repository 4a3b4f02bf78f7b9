/** What is kept for the logs of one home. Only the sessions whose kept files have changed are read again. */
import { join, sep } from 'node:path';
import {
  filterWithYield,
  forEachWithYield,
  iterateWithYield,
} from '../../base/workers/iterate-with-yield.ts';
import { sortWithYield } from '../../base/workers/sort-with-yield.ts';
import { getHomePaths, SESSION_DATA_DIRECTORY } from '../../dsh/home/home-paths.ts';
import type { HomeListing } from '../../dsh/home/logs.ts';
import { getSessionDirectory } from '../../dsh/home/select.ts';
import { type BackupSummary, compareBackupSizes, listBackups } from '../../store/history/backups.ts';
import { readForgottenSavings } from '../../store/history/forgotten-savings.ts';
import { readRevision } from './read-revision.ts';

export interface HomeBackups {
  /** Increases when any other field changes. */
  readonly revision: number;
  /** Of the directory in which release 0.1.0 kept the records of all sessions. */
  readonly legacyRevision: string;
  /** By session directory. A key changes with the session's data directory and with the names of its logs. */
  readonly keysBySession: ReadonlyMap<string, string>;
  /** By path, largest first. */
  readonly summaries: ReadonlyMap<string, BackupSummary>;
  /** Net of undo data, for each existing log with a vacuum in effect. */
  readonly savedBytesByPath: ReadonlyMap<string, number>;
}

/** Returns `previous` itself if nothing has changed. */
export async function readHomeBackups(
  home: string,
  listing: HomeListing,
  previous?: HomeBackups,
): Promise<HomeBackups> {
  const legacyRevision = readRevision(getHomePaths(home).history);
  const keysBySession = await readSessionKeys(home, listing, legacyRevision !== '');
  const changedSessions = new Set<string>();
  for await (const [session, key] of iterateWithYield(keysBySession))
    if (previous?.keysBySession.get(session) !== key) changedSessions.add(session);
  const hasSameKeys = changedSessions.size === 0 && keysBySession.size === previous?.keysBySession.size;
  if (hasSameKeys && legacyRevision === previous.legacyRevision) return previous;

  // A legacy record is matched with its log only by reading the whole home.
  const reusable = legacyRevision === '' && previous?.legacyRevision === '' ? previous : undefined;
  const summaries: BackupSummary[] = [];
  const savedBytesByPath = new Map<string, number>();
  for await (const summary of iterateWithYield(reusable?.summaries.values() ?? [])) {
    const session = getSessionDirectory(summary.path);
    if (changedSessions.has(session) || !keysBySession.has(session)) continue;
    summaries.push(summary);
    const savedBytes = reusable?.savedBytesByPath.get(summary.path);
    if (savedBytes !== undefined) savedBytesByPath.set(summary.path, savedBytes);
  }
  const newSummaries = await listBackups(
    home,
    reusable ? await filterListing(listing, changedSessions) : listing,
  );
  for await (const summary of iterateWithYield(newSummaries)) {
    summaries.push(summary);
    const savedBytes = summary.logExists ? await computeSavedBytes(home, summary) : undefined;
    if (savedBytes !== undefined) savedBytesByPath.set(summary.path, savedBytes);
  }
  const summariesByPath = new Map<string, BackupSummary>();
  await forEachWithYield(await sortWithYield(summaries, compareBackupSizes), (summary) =>
    summariesByPath.set(summary.path, summary),
  );
  return {
    revision: (previous?.revision ?? 0) + 1,
    legacyRevision,
    keysBySession,
    summaries: summariesByPath,
    savedBytesByPath,
  };
}

/** Omits the sessions for which nothing can be kept. */
async function readSessionKeys(
  home: string,
  { logs, sessionsWithData }: HomeListing,
  hasLegacyRecords: boolean,
): Promise<Map<string, string>> {
  const keysBySession = new Map<string, string>();
  for await (const session of iterateWithYield(sessionsWithData))
    keysBySession.set(session, readRevision([home, session, SESSION_DATA_DIRECTORY].join(sep)));
  for await (const { path, version, encoding, hasPluginOriginal } of iterateWithYield(logs)) {
    const session = getSessionDirectory(path);
    const key = keysBySession.get(session);
    if (key !== undefined || hasPluginOriginal || hasLegacyRecords)
      keysBySession.set(session, [key, version, encoding, hasPluginOriginal].join(' '));
  }
  return keysBySession;
}

const filterListing = async (listing: HomeListing, sessions: ReadonlySet<string>): Promise<HomeListing> => ({
  ...listing,
  logs: await filterWithYield(listing.logs, ({ path }) => sessions.has(getSessionDirectory(path))),
  sessionsWithData: listing.sessionsWithData.filter((session) => sessions.has(session)),
});

/** Undefined if no vacuum of the log is in effect. */
async function computeSavedBytes(home: string, summary: BackupSummary): Promise<number | undefined> {
  const { path, operations, savedBytes, recordBytes, originalBytes, parityBytes } = summary;
  const vacuums = operations.filter(({ operation }) => operation === 'vacuum');
  const forgotten = await readForgottenSavings(join(home, path));
  for (const { run } of vacuums) forgotten.delete(run);
  if (vacuums.length + forgotten.size === 0) return undefined;
  const netBytes = vacuums.length > 0 ? savedBytes : -(recordBytes + originalBytes + parityBytes);
  return forgotten.values().reduce((sum, bytes) => sum + bytes, netBytes);
}
