/** Homes with related sessions and DSH's storage files, for the tests of `delete`, `move` and the trash. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { snapshotTree } from './homes.ts';
import { type Row, writeBackdatedFile, writeLog } from './log-file.ts';
import { generateRichRows } from './rich-log.ts';

export const PROJECT = '/work/shop';

export function addSession(home: string, id: string, headerFields: Row = {}, version: 0 | 3 | 4 = 3) {
  const [header, ...events] = generateRichRows(1, {
    version,
    fork: false,
    turns: 1,
    unfinished: false,
    cwd: PROJECT,
  });
  const rows = JSON.parse(JSON.stringify([header, ...events]).replaceAll(header!.id, id));
  return writeLog(home, [{ ...rows[0], ...headerFields }, ...rows.slice(1)]);
}

export const addChild = (home: string, id: string, parentSession: string, origin = 'subagent') =>
  addSession(home, id, { parentSession, origin, delegationDepth: origin === 'subagent' ? 1 : 0 });

export const writeStorageFile = (home: string, name: string, document: unknown) =>
  writeBackdatedFile(join(home, 'storages', name), `${JSON.stringify(document, undefined, 2)}\n`);

export const readStorageFile = (home: string, name: string) =>
  JSON.parse(readFileSync(join(home, 'storages', name), 'utf8'));

/** One workspace for each key of `sessionIdsByPath`, with the ids `workspace-0`, `workspace-1` and so on. */
export function writeWorkspaces(home: string, sessionIdsByPath: Record<string, string[]>, globalFields = {}) {
  const times = { createdAt: '2026-01-01T00:00:00.000Z', updatedAt: '2026-01-01T00:00:00.000Z' };
  const entries = Object.entries(sessionIdsByPath);
  const workspaces = Object.fromEntries(
    entries.map(([title, sessionIds], index) => [
      `workspace-${index}`,
      { title, defaultEnvironmentId: `environment-${index}`, sessionIds, ...times },
    ]),
  );
  const environments = Object.fromEntries(
    entries.map(([path], index) => [
      `environment-${index}`,
      { resources: [{ kind: 'dir', path }], ...times },
    ]),
  );
  writeStorageFile(home, 'workspace.json', {
    unit: { name: 'workspace', version: 3 },
    global: {
      initialized: true,
      workspaceIds: Object.keys(workspaces),
      archivedSessionIds: [],
      ...globalFields,
    },
    tables: { workspaces, environments },
  });
}

/** Writes a record for each of `ids` in both layouts of the projection cache. */
export function writeCaches(home: string, ids: string[]) {
  const record = {
    identity: { createdAt: 1, cwd: PROJECT },
    rows: { title: { ver: 1, seq: 1, val: 'a "title", }' }, plugin: { ver: 1, seq: 1, val: [PROJECT] } },
  };
  for (const id of ids)
    writeStorageFile(home, `session_projcache/sessions/${id}.json`, { version: 7, record });
  writeStorageFile(home, 'session_projcache.json', {
    unit: { name: 'session_projcache', version: 3 },
    global: null,
    tables: { sessions: Object.fromEntries(ids.map((id) => [id, record])) },
  });
}

/** The mode and digest of every file outside of DSH Vacuum's own directory and the run log. */
export const snapshotFiles = (home: string) =>
  Object.fromEntries(
    Object.entries(snapshotTree(home))
      .filter(([path, { sha256 }]) => sha256 && !/^(dsh-vacuum|logs)\b/.test(path))
      .map(([path, { mode, sha256 }]) => [path, `${mode} ${sha256}`]),
  );
