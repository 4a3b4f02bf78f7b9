/** The directory of one trash batch. docs/trash.md describes it; every later release must read it. */
import { join, posix } from 'node:path';
import * as v from 'valibot';
import { MiB } from '../../base/bytes/limits.ts';
import { ContentError, readJsonFile } from '../../base/fs/json-file.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';
import { listPositionSchema } from '../../dsh/home/workspace-document.ts';

export const MANIFEST_NAME = 'manifest.json';
export const AGE_NAME = 'age.json';
const MAX_MANIFEST_BYTES = 256 * MiB;
/** Leaves room for a prefix and a temporary suffix within 255 bytes, at 3 bytes for each UTF-16 code unit. */
const MAX_NAME_LENGTH = 64;

/** A manifest decides where files are written, so its paths must stay inside the home. */
export function isTrashablePath(path: string): boolean {
  const segments = path.split(process.platform === 'win32' ? /[/\\]/ : '/');
  const minDepth = segments[0] === 'sessions' ? 2 : 1;
  return (
    segments.length >= minDepth &&
    !/^dsh-vacuum(\/(trash|lock)(\/|$)|$)/.test(segments.join('/')) &&
    segments.every((segment) => !['', '.', '..'].includes(segment))
  );
}

const partSchema = v.object({
  /** The original path, relative to the home. For a record of the shared cache, that file. */
  path: v.pipe(v.string(), v.check(isTrashablePath)),
  /** The name in the batch directory. */
  name: v.pipe(v.string(), v.regex(/^\d+-[^/\\]+$/)),
  /** Set for a record of the shared cache: its index in the record table. */
  recordIndex: v.optional(v.number()),
});

const itemSchema = v.object({
  id: v.string(),
  path: v.string(),
  kind: v.picklist(['file', 'session', 'cache-record']),
  why: v.string(),
  bytes: v.number(),
  /** Set for a subagent or side session. */
  parentId: v.optional(v.string()),
  /** The item is in the trash while its first part is. That part enters first and leaves last. */
  parts: v.tupleWithRest([partSchema], partSchema),
  /** A session's positions in `workspace.json`. */
  positions: v.optional(v.array(listPositionSchema)),
});

const manifestSchema = v.object({
  format: v.literal(1),
  run: v.string(),
  movedAt: v.number(),
  order: v.number(),
  items: v.array(itemSchema),
});

export type TrashPart = v.InferOutput<typeof partSchema>;
export type ManifestItem = v.InferOutput<typeof itemSchema>;
export type TrashManifest = v.InferOutput<typeof manifestSchema>;

export const getBatchDirectory = (home: string, batchKey: string): string =>
  join(getHomePaths(home).trash, batchKey);

export const createPartName = (index: number, path: string): string =>
  `${index}-${posix
    .basename(path)
    .slice(-MAX_NAME_LENGTH)
    .toWellFormed()
    .replace(/\\|\.(?=dshv-)/g, '_')}`;

/** Undefined if the manifest is missing, invalid, or written by a later release. */
export async function readTrashManifest(directory: string): Promise<TrashManifest | undefined> {
  try {
    return await readJsonFile(join(directory, MANIFEST_NAME), manifestSchema, {
      maxBytes: MAX_MANIFEST_BYTES,
    });
  } catch (error) {
    if (error instanceof ContentError) return undefined;
    throw error;
  }
}
