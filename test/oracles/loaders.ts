/** DSH's own loaders as test oracles. One child process per release serves every call. */
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { forkServer } from '../support/child-rpc.ts';
import { backdateLogs, copySessions, findLogs } from '../support/homes.ts';
import { getContainer, type Row } from '../support/log-file.ts';
import type { Loader } from './loader-process.ts';

export const RELEASES = ['0.1.0', '0.1.5'] as const;
export type Release = (typeof RELEASES)[number];

/** Has either `error` or the other fields. `seen` is everything that a user or the model can observe. */
export interface Observation {
  id: string;
  error?: string;
  events?: number;
  openMs?: number;
  peakMB?: number;
  seen?: { messages: string; timeline: string; contextTokens: number } & Row;
}

export interface LoadOptions {
  /** Whether DSH is set to a plain root. Default: yes if every log is plain. */
  plain?: boolean;
}

const loadersByRelease = new Map<Release, ReturnType<typeof startLoader>>();

function startLoader(release: Release) {
  const script = join(import.meta.dirname, 'loader-process.ts');
  const { child, rpc } = forkServer<Loader>(script, [release], ['--max-old-space-size=8192']);
  child.on('exit', () => loadersByRelease.get(release)?.child === child && loadersByRelease.delete(release));
  return { child, rpc, pending: 0 };
}

/** The child keeps this process alive only while it has work. */
async function callLoader<T>(release: Release, call: (rpc: Loader) => Promise<T>) {
  const loader = loadersByRelease.get(release) ?? startLoader(release);
  loadersByRelease.set(release, loader);
  const handles = [loader.child, loader.child.channel];
  if (loader.pending++ === 0) handles.forEach((handle) => handle?.ref());
  try {
    return await call(loader.rpc);
  } finally {
    if (--loader.pending === 0) handles.forEach((handle) => handle?.unref());
  }
}

/** Makes the next call start new processes, as time and memory measurements require. */
export function stopLoaders() {
  for (const { child } of loadersByRelease.values()) child.disconnect();
  loadersByRelease.clear();
}

function createRequest(home: string, options: LoadOptions) {
  const logs = findLogs(home);
  const allPlain = logs.length > 0 && logs.every((path) => getContainer(path) === 'plain');
  return { home: resolve(home), plain: options.plain ?? allPlain };
}

const observeInPlace = (release: Release, home: string, options: LoadOptions, resume: boolean) =>
  callLoader<Observation[]>(release, (rpc) => rpc.observe({ ...createRequest(home, options), resume }));

/**
 * Opens every session, sorted by id. Rejects when DSH cannot list the home. Never changes the home:
 * `resume` (0.1.5) opens a copy for writing, which migrates to v3 and validates every stream.
 */
export async function observeSessions(
  release: Release,
  home: string,
  options: LoadOptions & { resume?: boolean } = {},
) {
  if (!options.resume) return observeInPlace(release, home, options, false);
  const copy = copySessions(home);
  try {
    return await observeInPlace(release, copy, options, true);
  } finally {
    rmSync(copy, { recursive: true });
  }
}

/** What DSH's loader returns for a session, fragments unpacked, and the model's context. 0.1.5 gives v3 events. */
export const loadSession = (release: Release, home: string, id: string, options: LoadOptions = {}) =>
  callLoader<{ header: Row; events: Row[]; messages: Row[] }>(release, (rpc) =>
    rpc.load(createRequest(home, options), id),
  );

/**
 * What each release sees of each session, for comparing before and after with `toEqual`.
 * A refusal throws, so that two refusals never compare as equal; with `allowRefusals` it is the string 'refused'.
 */
export async function loadDshSnapshot(home: string, options: LoadOptions & { allowRefusals?: boolean } = {}) {
  async function observeRelease(release: Release, resume: boolean) {
    const observations = await observeSessions(release, home, { ...options, resume });
    const refused = observations.find(({ error }) => error !== undefined);
    if (refused && !options.allowRefusals)
      throw new Error(`DSH ${release} refuses ${refused.id}: ${refused.error}`);
    return Object.fromEntries(observations.map(({ id, seen }) => [id, seen ?? 'refused']));
  }
  const [older, reading, resuming] = await Promise.all([
    observeRelease('0.1.0', false),
    observeRelease('0.1.5', false),
    observeRelease('0.1.5', true),
  ]);
  if (Object.keys(reading).length === 0 && !options.allowRefusals)
    throw new Error(`DSH finds no session in ${home}`);
  return { '0.1.0': older, '0.1.5': reading, '0.1.5 resuming': resuming };
}

/** Has DSH 0.1.5 migrate every session it accepts to v3, and returns the new logs. DSH itself keeps the old. */
export async function migrateToV3(home: string, { keepOld = false } = {}) {
  await observeInPlace('0.1.5', home, {}, true);
  backdateLogs(home);
  const migrated = findLogs(home).filter((path) => path.includes('session.v3.'));
  if (!keepOld) migrated.forEach((path) => rmSync(path.replace('session.v3.', 'session.'), { force: true }));
  return migrated;
}
