/** Resolves what a caller wants to trash into manifest items. Only reads. */
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LogError, toFailure } from '../../base/errors/failure.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { WorkspaceDocument } from '../../dsh/home/workspace-document.ts';
import {
  getRecordFilePath,
  getSharedRecordPath,
  SHARED_CACHE_PATH,
} from '../../dsh/projection-cache/cache-paths.ts';
import { type SharedCache, tryScanSharedCache } from '../../dsh/projection-cache/cache-records.ts';
import type { FileIdentity } from '../../store/run-log/results.ts';
import { doesPathExist } from '../quarantine/file-trees.ts';
import type { ItemState } from './guarded-steps.ts';
import { createPartName, isTrashablePath, type ManifestItem, type TrashPart } from './manifest.ts';

export interface TrashItem {
  /** `path` is a file or directory of the home, or the `path` of a `CacheRecord`. */
  readonly target: FileIdentity;
  /** The name of the cleanup task, or `requested`. */
  readonly why: string;
  /** A `session` is its directory; its cache records and its ids in `workspace.json` go with it. Default: `file`. */
  readonly kind?: ManifestItem['kind'];
  /** Relative to the home: files that go with `target`, such as undo data or hard links. Missing ones are ignored. */
  readonly dependentPaths?: readonly string[];
  /** The item is not moved if any of these has changed since it was read. */
  readonly evidence?: readonly Pick<LogEntry, 'file' | 'revision'>[];
  /** Earlier items of the same call. If any of them fails, this one is not moved. */
  readonly prerequisites?: readonly TrashItem[];
  /** Of a subagent or side session. Restoring the parent also restores it, if both are in one batch. */
  readonly parentId?: string;
  readonly resultFields?: Partial<FileResult>;
}

export interface PlannedItem extends ItemState {
  readonly request: TrashItem;
  /** Undefined if planning failed. */
  readonly item?: ManifestItem;
}

export interface TrashPlan {
  readonly states: readonly PlannedItem[];
  readonly sharedCache?: SharedCache;
  readonly workspaces?: WorkspaceDocument;
}

const isSharedRecord = ({ target }: TrashItem): boolean => target.path === getSharedRecordPath(target.id);

export async function planItems(home: string, requests: readonly TrashItem[]): Promise<TrashPlan> {
  const sessionIds = new Set(
    requests.filter(({ kind }) => kind === 'session').map(({ target }) => target.id),
  );
  const workspaces = sessionIds.size > 0 ? await WorkspaceDocument.read(home) : undefined;
  const sharedCache =
    sessionIds.size > 0 || requests.some(isSharedRecord) ? await tryScanSharedCache(home) : undefined;
  const positions = workspaces?.findPositions(sessionIds);
  const planner = new PartPlanner(home, sharedCache);
  const states: PlannedItem[] = [];
  for await (const request of iterateWithYield(requests)) {
    const { target, why, parentId, kind = 'file' } = request;
    const { id, path } = target;
    try {
      const item = { id, path, kind, why, parentId, ...planner.planParts(request) };
      states.push({
        path,
        request,
        item: kind === 'session' ? { ...item, positions: positions?.get(id) } : item,
      });
    } catch (error) {
      states.push({ path, request, failure: toFailure(error) });
    }
  }
  return { states, sharedCache, workspaces };
}

class PartPlanner {
  readonly #home: string;
  readonly #unclaimedRecords: Map<string, { recordIndex: number; bytes: number }>;
  readonly #claimedPaths = new Set<string>();
  /** How many links of each hard-linked inode have been measured. */
  readonly #linkCounts = new Map<string, number>();
  #partCount = 0;

  constructor(home: string, sharedCache: SharedCache | undefined) {
    this.#home = home;
    this.#unclaimedRecords = new Map(
      sharedCache?.records.map(({ id, start, end }, recordIndex) => [
        id,
        { recordIndex, bytes: end - start },
      ]),
    );
  }

  planParts(request: TrashItem): Pick<ManifestItem, 'parts' | 'bytes'> {
    const { target, kind, dependentPaths = [] } = request;
    const recordFile = kind === 'session' ? getRecordFilePath(target.id) : undefined;
    const existingDependents = [...dependentPaths, ...(recordFile ? [recordFile] : [])].filter(
      (path) => !this.#claimedPaths.has(path) && doesPathExist(join(this.#home, path)),
    );
    const parts: TrashPart[] = [];
    let bytes = 0;
    for (const path of isSharedRecord(request) ? [] : [target.path, ...existingDependents]) {
      if (!isTrashablePath(path)) throw new RangeError(`path "${path}" cannot be moved to the trash`);
      bytes += this.#measureTree(join(this.#home, path));
      this.#claimedPaths.add(path);
      parts.push({ path, name: createPartName(this.#partCount++, path) });
    }
    const record = (kind === 'session' || isSharedRecord(request)) && this.#unclaimedRecords.get(target.id);
    if (record) {
      this.#unclaimedRecords.delete(target.id);
      bytes += record.bytes;
      const name = createPartName(this.#partCount++, 'cache-record');
      parts.push({ path: SHARED_CACHE_PATH, name, recordIndex: record.recordIndex });
    }
    const [first, ...others] = parts;
    if (!first) throw new LogError('changed-meanwhile', `${SHARED_CACHE_PATH} has no record of ${target.id}`);
    return { parts: [first, ...others], bytes };
  }

  /** A hard-linked file counts at its last link, since deleting fewer than all of them frees nothing. */
  #measureTree(path: string): number {
    const stats = lstatSync(path, { bigint: true });
    if (stats.isDirectory())
      return readdirSync(path).reduce((sum, name) => sum + this.#measureTree(join(path, name)), 0);
    if (stats.nlink <= 1) return Number(stats.size);
    const inode = `${stats.dev}:${stats.ino}`;
    const linkCount = (this.#linkCounts.get(inode) ?? 0) + 1;
    this.#linkCounts.set(inode, linkCount);
    return linkCount === Number(stats.nlink) ? Number(stats.size) : 0;
  }
}
