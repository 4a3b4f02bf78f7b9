/** Keeps a session's cache record in step with the `cwd` in its header, which is part of the record's identity. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import { replaceStorageFile } from '../home/replace-storage-file.ts';
import { getRecordFilePath, KNOWN_CACHE_VERSIONS } from './cache-paths.ts';

/** The rows that DSH's session list shows. Any other row may depend on `cwd`; DSH recomputes it from the log. */
const LIST_ROWS = new Set(['title', 'sessionListMetadata']);

const documentSchema = v.object({
  version: v.picklist([...KNOWN_CACHE_VERSIONS]),
  record: v.object({
    identity: v.object({ cwd: v.optional(v.string()) }),
    rows: v.record(v.string(), v.unknown()),
  }),
});

/** The content of the session's own record file. Undefined if it has none. */
export async function readRecordText(home: string, id: string): Promise<string | undefined> {
  const path = getRecordFilePath(id);
  return path && ignoreNotFound(readFile(join(home, path), 'utf8'));
}

/** The record file must exist. */
export const writeRecordText = (home: string, id: string, text: string): Promise<void> =>
  replaceStorageFile(join(home, getRecordFilePath(id) ?? ''), text);

/** Undefined unless `text` is a known record for `fromCwd`. DSH ignores a record whose `cwd` differs from the header's. */
export function retargetRecord(
  text: string,
  fromCwd: string | undefined,
  toCwd: string | undefined,
): string | undefined {
  const { output: document } = v.safeParse(v.pipe(v.string(), v.parseJson()), text);
  if (!v.is(documentSchema, document) || document.record.identity.cwd !== fromCwd) return undefined;
  const { record } = document;
  record.identity.cwd = toCwd;
  record.rows = Object.fromEntries(Object.entries(record.rows).filter(([name]) => LIST_ROWS.has(name)));
  return `${JSON.stringify(document)}\n`;
}
