import { existsSync } from 'node:fs';
import { listQuarantineKeys } from '../../transaction/quarantine/list.ts';
import { getEntryPaths } from '../../transaction/quarantine/manifest.ts';
import { removeTemporaryFile } from '../../base/fs/durable.ts';
import { removeCacheTemporaryFiles } from '../../dsh/projection-cache/projection-cache.ts';
import { findLogs, type HomeListing } from '../../dsh/home/logs.ts';
import { History } from '../../store/history/history.ts';
import { migrateLegacyEntries } from '../../store/history/migrate.ts';
import { addMissingParity } from '../../engine/parity/add-missing-parity.ts';
import { recoverQuarantine } from '../../transaction/quarantine/recover.ts';
import { findWorkDirectories, recoverSessionMoves } from '../../transaction/move/move-directory.ts';
import { hasPendingCopy, recoverTrash } from '../../transaction/trash/transfer.ts';
import { recoverPendingOperation } from '../../transaction/swap/finalize.ts';

export interface RecoveredHome {
  readonly listing: HomeListing;
  readonly history: History;
}

export async function readHomeState(home: string, knownListing?: HomeListing): Promise<RecoveredHome> {
  const listing = knownListing ?? (await findLogs(home));
  return { listing, history: await History.read(home, listing) };
}

/** Recovering a move deletes files in a session's directory. It is the only recovery step that needs DSH stopped. */
export async function hasInterruptedMove(home: string): Promise<boolean> {
  if ((await findWorkDirectories(home)).length > 0 || (await hasPendingCopy(home))) return true;
  const keys = await listQuarantineKeys(home).catch(() => []);
  return keys.some((key) => existsSync(getEntryPaths(home, key).pendingMarker));
}

/** In order. Each resolves to whether it may have changed files, so that the home must be read again. */
const RECOVERY_STEPS: readonly ((state: RecoveredHome) => Promise<boolean>)[] = [
  ({ history }) => recoverQuarantine(history.home),
  ({ history }) => recoverTrash(history.home),
  ({ history }) => recoverSessionMoves(history.home),
  recoverSwaps,
  ({ history, listing }) => migrateLegacyEntries(history, listing.logs),
  ({ history, listing }) => addMissingParity(history, listing.logs),
];

/** Completes interrupted work, migrates stored data, and returns the resulting state. Requires the home lock. */
export async function recoverHome(home: string, listing: HomeListing): Promise<RecoveredHome> {
  let [state] = await Promise.all([readHomeState(home, listing), removeCacheTemporaryFiles(home)]);
  for (const step of RECOVERY_STEPS) if (await step(state)) state = await readHomeState(home);
  return state;
}

async function recoverSwaps({ history, listing }: RecoveredHome): Promise<boolean> {
  const staleFiles = [...listing.staleTemporaryFiles, ...history.staleTemporaryFiles];
  const orphans = history.legacyOrphans.map((entries) => [undefined, entries] as const);
  const pending = [...history.entriesByLog, ...orphans].flatMap(([logPath, entries]) =>
    entries.filter(({ state }) => state === 'pending').map((entry) => ({ logPath, entry })),
  );
  await Promise.all(staleFiles.map(removeTemporaryFile));
  // An entry that cannot be recovered stays pending, which blocks further changes to its log only.
  for (const { logPath, entry } of pending)
    await recoverPendingOperation(history, logPath, entry).catch(() => undefined);
  return staleFiles.length + pending.length > 0;
}
