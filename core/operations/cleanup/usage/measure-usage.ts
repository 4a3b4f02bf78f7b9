import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { FileResult } from '../../../base/errors/records.ts';
import { forEachWithYield, iterateWithYield } from '../../../base/workers/iterate-with-yield.ts';
import { assertHome } from '../../../dsh/home/directory-checks.ts';
import { getRevision } from '../../../dsh/home/logs.ts';
import { isChange } from '../../../store/run-log/results.ts';
import { findOldSearchIndexes } from '../candidates/rebuildable-caches.ts';
import { type WalkedFile, walkFiles } from '../candidates/walk-files.ts';
import { type LogCopy, readCachedSavings } from './cached-savings.ts';
import { type ClassificationContext, classifyFile, type FileClass } from './classify-file.ts';
import {
  CATEGORY_BY_TASK,
  type CategoryUsage,
  type HomeUsage,
  USAGE_CATEGORIES,
  type UsageCategory,
} from './types.ts';

const MAX_PARTS = 5;
/** The walk yields to the event loop between batches: an `await` for each file would double its time. */
const BATCH_FILES = 200;
const DSH_DIRECTORIES: ReadonlySet<string> = new Set([
  'sessions',
  'attachments',
  'cache',
  'storages',
  'dsh-vacuum',
]);

export interface UsageOptions {
  /** Unix time in milliseconds. */
  readonly now: number;
  /** The results of a complete dry run of every cleanup task. They replace the estimates for those tasks. */
  readonly cleanPreview?: readonly FileResult[];
  readonly signal?: AbortSignal;
}

class CategoryTotals {
  bytes = 0;
  fileCount = 0;
  freeableNowBytes = 0;
  viaTrashBytes = 0;
  unmeasuredBytes = 0;
  readonly bytesByPart = new Map<string, number>();

  addFile({ part, freeing }: FileClass, size: number): void {
    this.bytes += size;
    this.fileCount++;
    this.bytesByPart.set(part, (this.bytesByPart.get(part) ?? 0) + size);
    if (freeing === 'now') this.freeableNowBytes += size;
    else if (freeing === 'via-trash') this.viaTrashBytes += size;
    else if (freeing === 'unmeasured') this.unmeasuredBytes += size;
  }

  applyCleanPreview(candidates: readonly FileResult[]): void {
    this.unmeasuredBytes = 0;
    this.freeableNowBytes = candidates.reduce((sum, { savedBytes }) => sum + savedBytes, 0);
    const trashedBytes = candidates.reduce((sum, result) => sum + (result.trashedBytes ?? 0), 0);
    // A candidate's size includes its undo data and cache records, which are in other categories.
    this.viaTrashBytes = Math.min(trashedBytes, this.bytes - this.freeableNowBytes);
  }

  toUsage(category: UsageCategory): CategoryUsage {
    const { bytes, fileCount, viaTrashBytes, unmeasuredBytes } = this;
    return {
      category,
      bytes,
      fileCount,
      freeableBytes: this.freeableNowBytes + viaTrashBytes,
      viaTrashBytes,
      unmeasuredBytes,
      command: getFreeingCommand(category),
      largestParts: [...this.bytesByPart]
        .map(([path, partBytes]) => ({ path, bytes: partBytes }))
        .sort((a, b) => b.bytes - a.bytes)
        .slice(0, MAX_PARTS),
    };
  }
}

const listTasks = (category: UsageCategory): string[] =>
  Object.keys(CATEGORY_BY_TASK).filter((task) => CATEGORY_BY_TASK[task] === category);

function getFreeingCommand(category: UsageCategory): string | null {
  if (category === 'current-logs') return 'vacuum --all';
  if (category === 'own-data') return 'trash --empty';
  return category === 'other' ? null : `clean ${listTasks(category).join(' ')}`;
}

/** Accounts for every file of `home`, without opening any but the catalog. Writes nothing, and follows no link. */
export async function measureUsage(
  home: string,
  { now, cleanPreview, signal }: UsageOptions,
): Promise<HomeUsage> {
  await assertHome(home);
  const candidates = cleanPreview?.filter(isChange) ?? [];
  const context: ClassificationContext = {
    now,
    oldIndexFiles: listOldIndexFiles(home, now),
    orphanDirectories: new Set(
      candidates.filter(({ task }) => task === 'orphan-sessions').map(({ path }) => path),
    ),
  };
  const totals = Object.fromEntries(
    USAGE_CATEGORIES.map((category) => [category, new CategoryTotals()]),
  ) as Record<UsageCategory, CategoryTotals>;
  const uncountedPaths: HomeUsage['uncountedPaths'][number][] = [];
  const logs: LogCopy[] = [];
  const isFirstLink = createHardLinkFilter(home);

  const files = walkFiles(home, '', (path) => uncountedPaths.push({ path, cause: 'unreadable' }));
  for await (const batch of iterateWithYield(iterateBatches(files))) {
    signal?.throwIfAborted();
    for (const file of batch) {
      const { path, stats } = file;
      if (stats.isSymbolicLink() && DSH_DIRECTORIES.has(path)) uncountedPaths.push({ path, cause: 'link' });
      if (!isFirstLink(file)) continue;
      const fileClass = classifyFile(file, context);
      const { category, freeing, currentLogPath } = fileClass;
      totals[category].addFile(fileClass, stats.size);
      if (freeing === 'catalog')
        logs.push({ path, revision: getRevision(stats), category, size: stats.size, currentLogPath });
    }
  }

  const savingsByPath = await readCachedSavings(home, logs);
  await forEachWithYield(logs, ({ path, category, size }) => {
    const saving = savingsByPath.get(path);
    if (saving === undefined) totals[category].unmeasuredBytes += size;
    else totals[category][category === 'current-logs' ? 'freeableNowBytes' : 'viaTrashBytes'] += saving;
  });
  if (cleanPreview)
    for (const category of new Set(Object.values(CATEGORY_BY_TASK)))
      totals[category].applyCleanPreview(
        candidates.filter(({ task = '' }) => CATEGORY_BY_TASK[task] === category),
      );

  const categories = USAGE_CATEGORIES.map((category) => totals[category].toUsage(category));
  const bytes = categories.reduce((sum, usage) => sum + usage.bytes, 0);
  return { home, bytes, categories, orphanDirectories: [...context.orphanDirectories], uncountedPaths };
}

function* iterateBatches<Item>(items: Iterable<Item>): Generator<Item[]> {
  let batch: Item[] = [];
  for (const item of items) {
    if (batch.push(item) < BATCH_FILES) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

function listOldIndexFiles(home: string, now: number): Set<string> {
  try {
    return new Set(findOldSearchIndexes(home, now).flatMap(({ files }) => files.map(({ path }) => path)));
  } catch {
    // The walk reports the unreadable directory.
    return new Set();
  }
}

/** Returns a predicate that is true for the first path of each inode that it is given. */
function createHardLinkFilter(home: string): (file: WalkedFile) => boolean {
  const inodes = new Set<string>();
  return ({ path, stats }) => {
    if (stats.nlink < 2) return true;
    // An NTFS file id does not fit in a `number`.
    const { dev, ino } = lstatSync(join(home, path), { bigint: true, throwIfNoEntry: false }) ?? stats;
    return inodes.size < inodes.add(`${dev}:${ino}`).size;
  };
}
