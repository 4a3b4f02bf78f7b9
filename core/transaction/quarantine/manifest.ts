/** The directory of one quarantine entry. docs/doctor.md describes it; every later release must read it. */
import { join } from 'node:path';
import * as v from 'valibot';
import { ContentError, readJsonFile } from '../../base/fs/json-file.ts';
import { getHomePaths } from '../../dsh/home/home-paths.ts';

/** A manifest decides where files are written, so its paths must stay inside `sessions/`. */
const sessionPathSchema = v.pipe(
  v.string(),
  v.check((path) => {
    const [root, ...rest] = path.split(process.platform === 'win32' ? /[/\\]/ : '/');
    return root === 'sessions' && rest.length >= 2 && rest.every((part) => !['', '.', '..'].includes(part));
  }),
);

const manifestSchema = v.object({
  format: v.literal(1),
  id: v.string(),
  path: sessionPathSchema,
  /** Set if the item was renamed within `sessions/`, and so is not in the entry's directory. */
  renamedTo: v.optional(sessionPathSchema),
  isFolder: v.boolean(),
  why: v.string(),
  movedAt: v.number(),
  /** Counts the moves of one run, which may share a millisecond. */
  order: v.number(),
  run: v.string(),
  bytes: v.number(),
  /** Set if the move changes which log DSH reads for the session: the fields that its cache entry retains. */
  listed: v.optional(
    v.object({
      id: v.string(),
      createdAt: v.number(),
      title: v.nullable(v.string()),
      blank: v.boolean(),
      lastPromptAt: v.nullable(v.number()),
    }),
  ),
});

export type Manifest = v.InferOutput<typeof manifestSchema>;

export interface EntryPaths {
  readonly directory: string;
  readonly manifest: string;
  /** Holds the item under its own name, and exists only while that copy is complete. */
  readonly item: string;
  /** Like `item`, for a copy that is being made or removed. `sessions/` then has the complete one. */
  readonly partial: string;
  /** Exists while a move is in progress, so that recovery finds an interrupted one. */
  readonly pendingMarker: string;
}

export function getEntryPaths(home: string, key: string): EntryPaths {
  const directory = join(getHomePaths(home).quarantine, key);
  const getChildPath = (name: string): string => join(directory, name);
  return {
    directory,
    manifest: getChildPath('manifest.json'),
    item: getChildPath('item'),
    partial: getChildPath('partial'),
    pendingMarker: getChildPath('unsettled'),
  };
}

/** Undefined if the manifest is missing, invalid, or written by a later release. */
export async function readManifest(files: EntryPaths): Promise<Manifest | undefined> {
  try {
    return await readJsonFile(files.manifest, manifestSchema);
  } catch (error) {
    if (error instanceof ContentError) return undefined;
    throw error;
  }
}
