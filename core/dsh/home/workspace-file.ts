/** Reads `storages/workspace.json`, in which DSH lists its archived and pinned sessions. */
import { join } from 'node:path';
import * as v from 'valibot';
import { MiB } from '../../base/bytes/limits.ts';
import { getErrorMessage } from '../../base/errors/system-errors.ts';
import { readJsonFile } from '../../base/fs/json-file.ts';

const MAX_FILE_BYTES = 32 * MiB;

const sessionIdsSchema = v.optional(v.array(v.string()), []);
const workspaceFileSchema = v.object({
  global: v.nullish(v.object({ archivedSessionIds: sessionIdsSchema, pinnedSessionIds: sessionIdsSchema })),
});

export interface WorkspaceState {
  readonly archivedIds: ReadonlySet<string>;
  readonly pinnedIds: ReadonlySet<string>;
  /** Why the file cannot be read. Both sets are then empty, so an operation that depends on them must refuse. */
  readonly error?: string;
}

export const getWorkspaceFilePath = (home: string): string => join(home, 'storages', 'workspace.json');

/** Never rejects. A missing file means that no session is archived or pinned. */
export async function readWorkspaceState(home: string): Promise<WorkspaceState> {
  const path = getWorkspaceFilePath(home);
  try {
    const content = await readJsonFile(path, workspaceFileSchema, { maxBytes: MAX_FILE_BYTES });
    return {
      archivedIds: new Set(content?.global?.archivedSessionIds),
      pinnedIds: new Set(content?.global?.pinnedSessionIds),
    };
  } catch (error) {
    const message = `${path} cannot be read: ${getErrorMessage(error)}`;
    return { archivedIds: new Set(), pinnedIds: new Set(), error: message };
  }
}
