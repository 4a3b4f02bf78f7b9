import { readFile, stat } from 'node:fs/promises';
import * as v from 'valibot';
import { isObject, type JsonObject } from '../bytes/json.ts';
import { MiB } from '../bytes/limits.ts';
import { getErrorMessage, ignoreNotFound } from '../errors/system-errors.ts';

/** Notepad and Windows PowerShell save UTF-16 with a byte order mark. */
const ENCODING_BY_BOM: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** The file is readable but its content is invalid. The caller adds the path to the message. */
export class ContentError extends Error {}

export const jsonObjectSchema = v.custom<JsonObject>(isObject, 'the file must hold one JSON object, in { }');

/**
 * Reads a small JSON file and validates it against `schema`. Resolves to undefined if `path` does not exist.
 * Rejects with `ContentError` if the content is invalid.
 */
export async function readJsonFile<Output>(
  path: string,
  schema: v.GenericSchema<unknown, Output>,
  { maxBytes = MiB }: { readonly maxBytes?: number } = {},
): Promise<Output | undefined> {
  const stats = await ignoreNotFound(stat(path));
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error(`${path} is not a regular file`);
  if (stats.size > maxBytes)
    throw new ContentError(`the file has ${stats.size} bytes, above the limit of ${maxBytes / MiB} MiB`);
  const bytes = await ignoreNotFound(readFile(path));
  if (!bytes) return undefined;
  const result = v.safeParse(schema, parseJson(bytes));
  if (!result.success) throw new ContentError(result.issues[0].message);
  return result.output;
}

function parseJson(bytes: Buffer): unknown {
  const encoding = ENCODING_BY_BOM[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return JSON.parse(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch (cause) {
    const detail = getErrorMessage(cause).replace(/\p{Cc}+/gu, ' ');
    throw new ContentError(`the file is not valid JSON in ${encoding.toUpperCase()} (${detail})`, { cause });
  }
}
