import { lstatSync } from 'node:fs';
import {
  type CacheEntry,
  readCacheEntries,
  writeCacheEntries,
  type CacheNamespace,
  type LogRevision,
} from '../../store/catalog/catalog.ts';
import { getRevision, type LogEntry } from '../../dsh/home/logs.ts';
import type { Checkpoint } from '../../engine/verification/checkpoint.ts';
import type { Failure } from '../../base/errors/failure.ts';
import type { Reason } from '../../base/errors/records.ts';
import type { Run } from '../../transaction/guard/run.ts';
import type { Measurement } from './measurement.ts';
import type { LosslessMode } from './rewrite-log.ts';

/** Failures that depend only on the file's content, and so can be cached. */
const CACHEABLE_REASONS: ReadonlySet<Reason> = new Set([
  'empty',
  'not-a-log',
  'bad-frame',
  'bad-row',
  'torn-tail',
  'over-limit',
  'future-version',
]);

const CHECKPOINT_NAMESPACE = 'checkpoint';

/** A checkpoint outlives the log's revision: it identifies its bytes by their SHA-256. */
const withoutRevision = ({ path }: LogEntry): LogRevision => ({ path, revision: '' });

/** Results of earlier runs. A revision can avoid a read, but only a SHA-256 of the log is the basis of a write. */
export class ScanCache {
  readonly #run: Run;
  readonly #namespace: CacheNamespace;
  readonly #newEntries: CacheEntry[] = [];
  readonly #newCheckpoints: CacheEntry[] = [];
  #valuesByPath = new Map<string, Measurement | Failure>();
  #checkpointsByPath: Promise<Map<string, Checkpoint>> | undefined;
  #logs: readonly LogEntry[] = [];

  constructor(run: Run, mode: LosslessMode | undefined) {
    this.#run = run;
    this.#namespace = `scan@${mode?.lossless ?? 'join'}`;
  }

  async load(logs: readonly LogEntry[]): Promise<void> {
    this.#logs = logs;
    this.#valuesByPath = await readCacheEntries(this.#run.context.home, this.#namespace, logs);
  }

  get(log: LogEntry): Measurement | Failure | undefined {
    return this.#valuesByPath.get(log.path);
  }

  add(log: LogEntry, value: Measurement | Failure): void {
    if (this.#valuesByPath.has(log.path) || ('reason' in value && !CACHEABLE_REASONS.has(value.reason)))
      return;
    this.#valuesByPath.set(log.path, value);
    this.#newEntries.push({ log, value });
  }

  async getCheckpoint(log: LogEntry): Promise<Checkpoint | undefined> {
    this.#checkpointsByPath ??= readCacheEntries(
      this.#run.context.home,
      CHECKPOINT_NAMESPACE,
      this.#logs.filter(({ path }) => this.#run.history.listEntries(path).length > 0).map(withoutRevision),
    );
    return (await this.#checkpointsByPath).get(log.path);
  }

  /** Call directly after `log` was replaced. `measurement` describes the new file. */
  addVacuumed(log: LogEntry, measurement: Measurement, checkpoint: Checkpoint | undefined): void {
    if (checkpoint) this.#newCheckpoints.push({ log: withoutRevision(log), value: checkpoint });
    try {
      const stats = lstatSync(log.file);
      // Otherwise DSH has already appended to it.
      if (stats.size === measurement.bytesAfter)
        this.#newEntries.push({ log: { path: log.path, revision: getRevision(stats) }, value: measurement });
    } catch {
      // The next run measures the log again.
    }
  }

  async save(): Promise<void> {
    await writeCacheEntries(this.#run.context.home, CHECKPOINT_NAMESPACE, this.#newCheckpoints);
    await writeCacheEntries(this.#run.context.home, this.#namespace, this.#newEntries);
  }
}
