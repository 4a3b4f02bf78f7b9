/** Reads the title and project of logs that are not listed as sessions: stray, quarantined and trashed ones. */
import { join, posix } from 'node:path';
import { createTaskRunner } from '../../base/workers/pool.ts';
import type { FileResult, LogRef } from '../protocol/api.ts';
import { readRevision } from './read-revision.ts';
import type * as tasks from './stored-names.worker.ts';

export type SessionName = Pick<FileResult, 'title' | 'cwd'>;

export interface StoredItem {
  readonly home: string;
  /** The absolute path of a file or a session directory. */
  readonly file: string;
  /** Its original base name, which gives a log's format and encoding. */
  readonly name: string;
}

const runTask = createTaskRunner<typeof tasks>('stored-names', import.meta.url);

/** Remembers the names of the latest call only, so the title of a permanently deleted item is dropped. */
export class StoredNameReader {
  #namesByKey = new Map<string, SessionName>();

  /** `location` is the current path relative to the home, and defaults to `path`. */
  async addNames<Item extends LogRef & { readonly location?: string }>(
    items: readonly Item[],
  ): Promise<(Item & SessionName)[]> {
    const entries = items.map((item) => {
      const file = join(item.home, item.location ?? item.path);
      return { item, file, name: posix.basename(item.path), key: `${file}\n${readRevision(file)}` };
    });
    const knownNames = this.#namesByKey;
    const unread = entries.filter(({ key }) => !knownNames.has(key));
    const names =
      unread.length > 0
        ? await runTask(
            'readNames',
            unread.map(({ item: { home }, file, name }) => ({ home, file, name })),
          )
        : [];
    for (const [index, { key }] of unread.entries()) knownNames.set(key, names[index] ?? {});
    this.#namesByKey = new Map(entries.map(({ key }) => [key, knownNames.get(key) ?? {}]));
    return entries.map(({ item, key }) => ({ ...item, ...knownNames.get(key) }));
  }
}
