import { unwatchFile, watchFile } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import pRetry from 'p-retry';
import type { JsonObject } from '../../base/bytes/json.ts';
import { ensureDirectory, inheritOwner, writeFileDurably } from '../../base/fs/durable.ts';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { ContentError, jsonObjectSchema, readJsonFile } from '../../base/fs/json-file.ts';
import { InvalidSettingsError, type SettingIssue, SettingsFileError } from './issues.ts';
import { getSettingsDirectory } from './locations.ts';
import {
  DEFAULT_SETTINGS,
  parseSettings,
  findUnknownKeys,
  type Settings,
  type SettingsPatch,
} from './schema.ts';
import { findLatestCorruptFile, renameCorruptFile } from '../../base/fs/corrupt-file.ts';

const FILE_VERSION = 1;
const WATCH_INTERVAL_MS = 500;
/** An editor truncates a file before it writes it, so a failed read is retried once after this delay. */
const RETRY_DELAY_MS = 200;

/** Atomically replaces the settings file at `path`, with mode 0600. Its directory exists. */
export type SettingsWriter = (path: string, content: JsonObject) => Promise<void> | void;

const writeSettingsFile: SettingsWriter = (path, content) =>
  writeFileDurably(path, JSON.stringify(content, null, '\t'));

/** The settings file cannot be used, so the defaults apply. */
export interface SettingsProblem {
  /** English sentences that name the file, the cause and the remedy. */
  readonly message: string;
  /** The new path of the invalid file. Absent if the file could not be read or renamed. */
  readonly corruptFilePath?: string;
  /** Present if the file is a JSON object with invalid values. */
  readonly issues?: readonly SettingIssue[];
}

export interface SettingsReadResult {
  readonly settings: Settings;
  /** Reported by every read, in every process, until settings are saved or the invalid file is moved back or deleted. */
  readonly problem?: SettingsProblem;
  /** Keys that are preserved but ignored: those of a later release, or typos. */
  readonly unknownKeys: readonly string[];
}

export interface SettingsStore {
  readonly path: string;
  /** Reads the file on every call. Never rejects, and creates nothing. */
  read(): Promise<SettingsReadResult>;
  /**
   * Rejects with `InvalidSettingsError` for an invalid `patch`, and with `SettingsFileError` while there is a
   * `problem`. The exception is an empty `patch`, which accepts the defaults in place of a renamed file.
   */
  update(patch: SettingsPatch): Promise<Settings>;
  /** Calls `onChange` when the result of `read` changes. Returns a function that stops watching. */
  watch(onChange: (result: SettingsReadResult) => void): () => void;
}

export interface SettingsStoreOptions {
  readonly directory?: string;
  readonly writeSettings?: SettingsWriter;
}

interface LoadResult extends SettingsReadResult {
  /** The file's whole content. Undefined if this load found the file unusable, which must block `update`. */
  readonly stored?: JsonObject;
}

/** `writeSettings` has no reading counterpart: electron-store would create the directory on a read and reject a BOM. */
export function openSettingsStore(options: SettingsStoreOptions = {}): SettingsStore {
  const { directory = getSettingsDirectory(), writeSettings = writeSettingsFile } = options;
  const path = join(directory, 'config.json');
  const serialize = pLimit(1);

  async function read(): Promise<SettingsReadResult> {
    const { stored, ...result } = await serialize(loadSettings, path);
    return result;
  }

  async function update(patch: SettingsPatch): Promise<Settings> {
    const { stored, problem } = await loadSettings(path);
    // Saving `patch` alone would reset every other setting to its default.
    if (!stored || (problem && Object.keys(patch).length > 0)) throw new SettingsFileError(problem?.message);
    const next = applyPatch(stored, patch);
    const settings = parseSettings(next);
    await ensureDirectory(directory);
    await writeSettings(path, next);
    await inheritOwner(path);
    return settings;
  }

  function watch(onChange: (result: SettingsReadResult) => void): () => void {
    let isWatching = true;
    let latest = read();
    const compare = (): void => {
      const previous = latest;
      latest = read();
      void Promise.all([previous, latest]).then(([before, current]) => {
        if (isWatching && !isDeepStrictEqual(before, current)) onChange(current);
      });
    };
    // Polling, unlike `fs.watch`, works before the directory exists and survives a replacement by rename.
    // The directory changes when a renamed invalid file is deleted.
    const watchedPaths = [path, directory];
    for (const watchedPath of watchedPaths)
      watchFile(watchedPath, { persistent: false, interval: WATCH_INTERVAL_MS }, compare);
    return () => {
      isWatching = false;
      for (const watchedPath of watchedPaths) unwatchFile(watchedPath, compare);
    };
  }

  return { path, read, update: (patch) => serialize(update, patch), watch };
}

/** Returns the keys of `patch` parsed, and the defaults for the others. Throws `InvalidSettingsError`. */
export function parsePatch(patch: SettingsPatch): Settings {
  const settings = parseSettings(patch);
  const issues = findUnknownKeys(patch).map((key): SettingIssue => ({ key, code: 'unknown-key' }));
  if (issues.length > 0) throw new InvalidSettingsError(issues);
  return settings;
}

function applyPatch(stored: JsonObject, patch: SettingsPatch): JsonObject {
  parsePatch(patch);
  const { schedule, ...rest } = JSON.parse(JSON.stringify(patch)) as SettingsPatch;
  const next: JsonObject = { version: FILE_VERSION, ...stored, ...rest };
  if (schedule) next.schedule = { ...(stored.schedule as JsonObject | undefined), ...schedule };
  return next;
}

async function loadSettings(path: string): Promise<LoadResult> {
  try {
    return await pRetry(() => loadSettingsOrThrow(path), { retries: 1, minTimeout: RETRY_DELAY_MS });
  } catch (error) {
    const isInvalid = error instanceof ContentError || error instanceof InvalidSettingsError;
    const corruptFilePath = isInvalid ? await renameCorruptFile(path).catch(() => undefined) : undefined;
    return createFallbackResult(error, path, corruptFilePath);
  }
}

async function loadSettingsOrThrow(path: string): Promise<LoadResult> {
  const stored = await readJsonFile(path, jsonObjectSchema);
  if (!stored) {
    const corruptFilePath = await findLatestCorruptFile(path);
    if (corruptFilePath === undefined) return { settings: DEFAULT_SETTINGS, unknownKeys: [], stored: {} };
    const cause = await readJsonFile(corruptFilePath, jsonObjectSchema)
      .then((values = {}) => parseSettings(values))
      .then(
        () => 'it was invalid',
        (error: unknown) => error,
      );
    return { ...createFallbackResult(cause, path, corruptFilePath), stored: {} };
  }
  const { version, ...values } = stored;
  return { settings: parseSettings(values), unknownKeys: findUnknownKeys(values), stored };
}

function createFallbackResult(
  cause: unknown,
  path: string,
  corruptFilePath: string | undefined,
): SettingsReadResult {
  const message = `The settings file ${path} cannot be used: ${getErrorMessage(cause)}.`;
  const remedy = `It was moved to ${corruptFilePath}. Correct it and move it back, or delete it to accept the defaults.`;
  const problem =
    corruptFilePath === undefined ? { message } : { message: `${message} ${remedy}`, corruptFilePath };
  const issues = cause instanceof InvalidSettingsError && { issues: cause.issues };
  return { settings: DEFAULT_SETTINGS, unknownKeys: [], problem: { ...problem, ...issues } };
}
