import { unwatchFile, watchFile } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import pRetry from 'p-retry';
import * as v from 'valibot';
import { MiB } from '../../base/bytes/limits.ts';
import { getErrorMessage, ignoreNotFound } from '../../base/errors/system-errors.ts';
import { renameCorruptFile } from '../../base/fs/corrupt-file.ts';
import { ensureDirectory, writeFileDurably } from '../../base/fs/durable.ts';
import { type Lock, tryLockFile } from '../../base/fs/file-lock.ts';
import { ContentError, jsonObjectSchema, readJsonFile } from '../../base/fs/json-file.ts';
import { getRevision } from '../../dsh/home/logs.ts';
import type { Notice } from '../protocol/app-state.ts';
import { INITIAL_STATE, type SavedState, savedStateSchema } from './saved-state.ts';

const WATCH_INTERVAL_MS = 2000;
const LOCK_TIMEOUT_MS = 5000;
const LOCK_RETRY_MS = 25;
/** An offer lists every selected log, which can take several MiB. */
const MAX_STATE_BYTES = 256 * MiB;

class StateLockedError extends Error {}

export interface StateListeners {
  onChange(state: SavedState, previous: SavedState): void;
  onProblem(notice: Notice): void;
}

/** `state.json` in the settings directory. The app and `dsh-vacuum ui` may use it concurrently. */
export class StateFile {
  current: SavedState = INITIAL_STATE;
  readonly #directory: string;
  readonly #path: string;
  readonly #listeners: StateListeners;
  readonly #serialize = pLimit(1);
  /** The content last read or written. An unchanged file is not applied again, so an unsaved update stays in effect. */
  #storedJson: string | undefined;
  /** The revision of the file that had `#storedJson`, if it is known. */
  #storedRevision: string | undefined;

  constructor(directory: string, listeners: StateListeners) {
    this.#directory = directory;
    this.#path = join(directory, 'state.json');
    this.#listeners = listeners;
  }

  /** If the file cannot be written, calls `onProblem` and updates `current` anyway: a vacuum must work on a full disk. */
  update(getNextState: (state: SavedState) => SavedState): Promise<void> {
    return this.#serialize(async () => {
      await this.#readState();
      const baseState = this.current;
      let nextState = getNextState(baseState);
      if (isDeepStrictEqual(nextState, baseState)) return;
      await using lock = await this.#waitForLock().catch((error) => this.#reportError(error));
      await this.#readState();
      if (this.current !== baseState) nextState = getNextState(this.current);
      if (lock) await this.#writeState(nextState).catch((error) => this.#reportError(error));
      this.#setState(nextState);
    });
  }

  reload(): Promise<void> {
    return this.#serialize(() => this.#readState());
  }

  /** Reloads the state and runs `task`. Resolves to undefined without running it if any process is running such a task. */
  async runExclusive<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    await using lock = await this.#tryLock('schedule.lock');
    if (!lock) return undefined;
    await this.reload();
    return await task();
  }

  /** Reloads when another process changes the file. Returns a function that stops watching. */
  watch(): () => void {
    const reload = (): void => void this.reload();
    watchFile(this.#path, { persistent: false, interval: WATCH_INTERVAL_MS }, reload);
    return () => unwatchFile(this.#path, reload);
  }

  #readState(): Promise<void> {
    return this.#applyChangedFile()
      .catch((error: unknown) => this.#renameIfCorrupt(error))
      .catch((error: unknown) => this.#reportError(error));
  }

  async #applyChangedFile(): Promise<void> {
    const revision = await this.#readRevision();
    if (revision === this.#storedRevision) return;
    const content = await readJsonFile(this.#path, jsonObjectSchema, { maxBytes: MAX_STATE_BYTES });
    this.#storedRevision = revision;
    const json = JSON.stringify(content);
    if (!content || json === this.#storedJson) return;
    this.#storedJson = json;
    const parsed = v.safeParse(savedStateSchema, content);
    if (parsed.success) return this.#setState(parsed.output);
    const [issue] = parsed.issues;
    throw new ContentError(`"${v.getDotPath(issue)}": ${issue.message}`);
  }

  async #renameIfCorrupt(error: unknown): Promise<void> {
    if (!(error instanceof ContentError)) throw error;
    this.#listeners.onProblem({
      kind: 'state-set-aside',
      message: `${this.#path} cannot be used: ${error.message}.`,
      path: await renameCorruptFile(this.#path),
    });
  }

  async #writeState(state: SavedState): Promise<void> {
    const json = JSON.stringify(state);
    await writeFileDurably(this.#path, `${json}\n`);
    this.#storedJson = json;
    this.#storedRevision = await this.#readRevision();
  }

  async #readRevision(): Promise<string | undefined> {
    const stats = await ignoreNotFound(stat(this.#path));
    return stats && getRevision(stats);
  }

  #setState(state: SavedState): void {
    const previous = this.current;
    this.current = state;
    this.#listeners.onChange(state, previous);
  }

  async #tryLock(fileName: string): Promise<Lock | undefined> {
    await ensureDirectory(this.#directory);
    return tryLockFile(join(this.#directory, fileName));
  }

  #waitForLock(): Promise<Lock> {
    return pRetry(
      async () => {
        const lock = await this.#tryLock('state.lock');
        if (lock) return lock;
        throw new StateLockedError(`another process held state.lock for more than ${LOCK_TIMEOUT_MS} ms`);
      },
      {
        retries: LOCK_TIMEOUT_MS / LOCK_RETRY_MS,
        minTimeout: LOCK_RETRY_MS,
        factor: 1,
        shouldRetry: ({ error }) => error instanceof StateLockedError,
      },
    );
  }

  #reportError(error: unknown): undefined {
    const message = `${this.#path} cannot be updated: ${getErrorMessage(error)}`;
    this.#listeners.onProblem({ kind: 'error', message });
  }
}
