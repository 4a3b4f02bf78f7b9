/** Edits the session lists in `storages/workspace.json`, preserving all other content and the formatting. */
import { readFile } from 'node:fs/promises';
import * as v from 'valibot';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { replaceStorageFile } from './replace-storage-file.ts';
import { getWorkspaceFilePath } from './workspace-file.ts';

const GLOBAL_LISTS = ['archivedSessionIds', 'pinnedSessionIds'] as const;

const idsSchema = v.array(v.string());
const documentSchema = v.object({
  unit: v.object({ name: v.literal('workspace'), version: v.picklist([2, 3]) }),
  global: v.object({
    initialized: v.boolean(),
    workspaceIds: idsSchema,
    archivedSessionIds: v.optional(idsSchema),
    pinnedSessionIds: v.optional(idsSchema),
  }),
  tables: v.object({
    workspaces: v.record(
      v.string(),
      v.looseObject({
        sessionIds: idsSchema,
        /** Version 2 has `path`; version 3 has `defaultEnvironmentId`. */
        path: v.optional(v.string()),
        defaultEnvironmentId: v.optional(v.string()),
      }),
    ),
    environments: v.optional(
      v.record(v.string(), v.object({ resources: v.array(v.object({ path: v.optional(v.string()) })) })),
    ),
  }),
});

/** A session's position in one list. The neighbors locate it after DSH has changed that list. */
export const listPositionSchema = v.object({
  /** One of `GLOBAL_LISTS`, or a workspace id. */
  list: v.string(),
  index: v.number(),
  previousId: v.optional(v.string()),
  nextId: v.optional(v.string()),
});

export type ListPosition = v.InferOutput<typeof listPositionSchema>;
type Content = v.InferOutput<typeof documentSchema>;

export class WorkspaceDocument {
  readonly #path: string;
  readonly #text: string;
  readonly #content: Content;
  readonly #initialJson: string;

  /**
   * Undefined if the file is missing, invalid or of an unknown version. It is then left unchanged, which is safe:
   * DSH ignores a listed id that has no session.
   */
  static async read(home: string): Promise<WorkspaceDocument | undefined> {
    const path = getWorkspaceFilePath(home);
    const text = (await ignoreNotFound(readFile(path, 'utf8'))) ?? '';
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson()), text);
    // `v.is` validates without copying, so unknown members and the key order survive.
    return v.is(documentSchema, parsed.output) ? new WorkspaceDocument(path, text, parsed.output) : undefined;
  }

  private constructor(path: string, text: string, content: Content) {
    this.#path = path;
    this.#text = text;
    this.#content = content;
    this.#initialJson = JSON.stringify(content);
  }

  /** The positions of each of `ids` that is listed anywhere. */
  findPositions(ids: ReadonlySet<string>): Map<string, ListPosition[]> {
    const positions = new Map<string, ListPosition[]>();
    for (const [list, members] of this.#getLists()) {
      for (const [index, id] of members.entries()) {
        if (ids.has(id))
          positions
            .getOrInsert(id, [])
            .push({ list, index, previousId: members[index - 1], nextId: members[index + 1] });
      }
    }
    return positions;
  }

  removeSessions(ids: ReadonlySet<string>, scope: 'all-lists' | 'workspaces' = 'all-lists'): void {
    for (const [list, members] of this.#getLists()) {
      if (scope === 'workspaces' && !this.isWorkspace(list)) continue;
      let length = 0;
      for (const id of members) if (!ids.has(id)) members[length++] = id;
      members.length = length;
    }
  }

  /** Skips a list that no longer exists, and a session that a workspace already owns: DSH rejects two owners. */
  insertSessions(insertions: readonly (ListPosition & { readonly id: string })[]): void {
    const lists = this.#getLists();
    const ownedIds = new Set(
      Object.values(this.#content.tables.workspaces).flatMap(({ sessionIds }) => sessionIds),
    );
    for (const { id, list, index, previousId, nextId } of insertions.toSorted((a, b) => a.index - b.index)) {
      const members = lists.get(list);
      if (!members || (this.isWorkspace(list) ? ownedIds.has(id) : members.includes(id))) continue;
      if (this.isWorkspace(list)) ownedIds.add(id);
      const previousIndex = previousId === undefined ? -1 : members.indexOf(previousId);
      const nextIndex = nextId === undefined ? -1 : members.indexOf(nextId);
      members.splice(previousIndex >= 0 ? previousIndex + 1 : nextIndex >= 0 ? nextIndex : index, 0, id);
    }
  }

  isWorkspace(list: string): boolean {
    return Object.hasOwn(this.#content.tables.workspaces, list);
  }

  /** The id of the first workspace whose main directory is `directory`. */
  findWorkspace(directory: string): string | undefined {
    const { global, tables } = this.#content;
    return global.workspaceIds.find((id) => {
      const { path, defaultEnvironmentId = '' } = tables.workspaces[id] ?? {};
      return (path ?? tables.environments?.[defaultEnvironmentId]?.resources[0]?.path) === directory;
    });
  }

  /** Writes a version 2 record, which later releases upgrade at start-up. An uninitialized DSH creates its own. */
  addWorkspace(id: string, path: string, title: string, createdAt: string): void {
    const { global, tables } = this.#content;
    if (!global.initialized) return;
    tables.workspaces[id] = { path, title, sessionIds: [], createdAt, updatedAt: createdAt };
    global.workspaceIds.unshift(id);
  }

  /** Reverts `addWorkspace`, unless the workspace has sessions or DSH has modified it. */
  removeUnusedWorkspace(id: string): void {
    const { global, tables } = this.#content;
    const record = tables.workspaces[id];
    if (record?.path === undefined || record.sessionIds.length > 0 || record.updatedAt !== record.createdAt)
      return;
    Reflect.deleteProperty(tables.workspaces, id);
    global.workspaceIds = global.workspaceIds.filter((other) => other !== id);
  }

  /** Writes the file if the content has changed. DSH must be stopped. */
  async save(): Promise<void> {
    if (JSON.stringify(this.#content) === this.#initialJson) return;
    const [, indentation] = /^\{\r?\n([ \t]+)/.exec(this.#text) ?? [];
    const json = JSON.stringify(this.#content, undefined, indentation);
    await replaceStorageFile(this.#path, json + this.#text.slice(this.#text.trimEnd().length));
  }

  #getLists(): Map<string, string[]> {
    const { global, tables } = this.#content;
    return new Map([
      ...GLOBAL_LISTS.map((name) => [name, global[name] ?? []] as const),
      ...Object.entries(tables.workspaces).map(([id, { sessionIds }]) => [id, sessionIds] as const),
    ]);
  }
}
