/** Decides when trash entries are deleted, and deletes them. */
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as v from 'valibot';
import { readJsonFile } from '../../base/fs/json-file.ts';
import { writeFileDurably } from '../../base/fs/durable.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import { isBehindLink } from '../../dsh/home/links.ts';
import { findLogs } from '../../dsh/home/logs.ts';
import type { RunContext } from '../guard/context.ts';
import { doesPathExist } from '../quarantine/file-trees.ts';
import { listQuarantineEntries } from '../quarantine/list.ts';
import { findUnreadableManifests, getOwnerDirectory, listTrashEntries, type TrashEntry } from './list.ts';
import { AGE_NAME, getBatchDirectory } from './manifest.ts';
import { BatchTransfer, recoverTrash } from './transfer.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** An interval between two checks that exceeds the retention by more than this is attributed to a wrong clock. */
const MAX_OVERDUE_MS = 180 * DAY_MS;

const ageSchema = v.object({ checkedAt: v.number(), ageMs: v.number() });

type ExpiryContext = Pick<RunContext, 'home' | 'settings' | 'now'>;

const getAgePath = (home: string, batchKey: string): string =>
  join(getBatchDirectory(home, batchKey), AGE_NAME);

/**
 * A clock jump counts as half of the retention, so it cannot expire a new entry. A clock that goes back reduces the
 * age, also below zero, so that its correction adds nothing.
 */
async function computeAge(
  { home, settings, now }: ExpiryContext,
  { batchKey, movedAt }: TrashEntry,
): Promise<{ ageMs: number; stepMs: number; remainingMs: number }> {
  const stored = await readJsonFile(getAgePath(home, batchKey), ageSchema).catch(() => undefined);
  const retentionMs = settings.trashRetentionDays * DAY_MS;
  const intervalMs = now() - (stored?.checkedAt ?? movedAt);
  const isClockJump = Math.abs(intervalMs) > retentionMs + MAX_OVERDUE_MS;
  const stepMs = isClockJump ? (Math.sign(intervalMs) * retentionMs) / 2 : intervalMs;
  const ageMs = (stored?.ageMs ?? 0) + stepMs;
  return { ageMs, stepMs, remainingMs: Math.max(0, retentionMs - ageMs) };
}

/** The entries of the trash, each with the earliest time at which it expires, in Unix milliseconds. */
export async function listTrashWithExpiry(
  context: ExpiryContext,
): Promise<(TrashEntry & { expiresAt: number })[]> {
  const batches = Map.groupBy(await listTrashEntries(context.home), ({ batchKey }) => batchKey);
  const results = [];
  for (const entries of batches.values()) {
    const expiresAt = (await computeAge(context, entries[0] as TrashEntry)).remainingMs + context.now();
    results.push(entries.map((entry) => ({ ...entry, expiresAt })));
  }
  return results.flat();
}

/** Permanently deletes an entry. Call `recoverTrash` afterwards to remove empty batches. */
export async function purgeEntry(home: string, { batchKey, files }: TrashEntry): Promise<void> {
  const transfer = new BatchTransfer(getBatchDirectory(home, batchKey));
  for (const { name } of files.toReversed()) await transfer.removePart(name);
}

/** Deletes expired entries, and the files of sessions that no longer exist. Requires the home lock. Never rejects. */
export async function expireTrash(context: ExpiryContext): Promise<void> {
  const { home, now } = context;
  try {
    const entries = await listTrashEntries(home);
    if (entries.length === 0) return;
    const remaining = new Set(entries);
    for (const [batchKey, batch] of Map.groupBy(entries, (entry) => entry.batchKey)) {
      const { ageMs, stepMs, remainingMs } = await computeAge(context, batch[0] as TrashEntry);
      if (remainingMs === 0) {
        for (const entry of batch)
          await purgeEntry(home, entry).then(
            () => remaining.delete(entry),
            () => undefined,
          );
      } else if (Math.abs(stepMs) >= HOUR_MS)
        await writeFileDurably(getAgePath(home, batchKey), JSON.stringify({ checkedAt: now(), ageMs }));
    }
    for (const entry of await findOwnerlessEntries(home, [...remaining])) await purgeEntry(home, entry);
    await recoverTrash(home);
  } catch {
    // The next run retries.
  }
}

/** The old generations and backups whose session is not in `sessions/`, in the quarantine, or among `entries`. */
export async function findOwnerlessEntries(
  home: string,
  entries: readonly TrashEntry[],
): Promise<TrashEntry[]> {
  const candidates = entries.filter((entry) => {
    const directory = getOwnerDirectory(entry);
    // A linked project may be on a volume that is not mounted.
    return (
      directory !== undefined &&
      !doesPathExist(join(home, directory)) &&
      !isBehindLink(getHomePaths(home).sessions, directory.slice('sessions/'.length))
    );
  });
  if (candidates.length === 0) return [];
  const { logs, inaccessibleEntries } = await findLogs(home);
  // The session may be in a directory or an entry that cannot be read, or on a volume that is not mounted.
  if (
    inaccessibleEntries.some(({ status }) => status === 'unreadable') ||
    !existsSync(getHomePaths(home).sessions) ||
    (await findUnreadableManifests(home)).length > 0
  )
    return [];
  const sessions = [
    ...logs,
    ...(await listQuarantineEntries(home)),
    ...entries.filter(({ kind }) => kind === 'session'),
  ];
  const directoryNames = new Set(sessions.map(({ path }) => path.split('/')[2]));
  return candidates.filter((entry) => !directoryNames.has(posix.basename(getOwnerDirectory(entry) ?? '')));
}
