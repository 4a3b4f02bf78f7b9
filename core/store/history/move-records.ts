/** The undo records of `move`, in one file in the session's data directory. See docs/undo-format.md. */
import { hash } from 'node:crypto';
import { join } from 'node:path';
import * as v from 'valibot';
import { MiB } from '../../base/bytes/limits.ts';
import type { UndoableOperation } from '../../base/errors/records.ts';
import { ContentError, readJsonFile } from '../../base/fs/json-file.ts';
import { decodeSessionDirectoryName } from '../../dsh/format/directory-names.ts';
import { SESSION_DATA_DIRECTORY } from '../../dsh/home/home-paths.ts';
import type { HomeListing } from '../../dsh/home/logs.ts';
import { listPositionSchema } from '../../dsh/home/workspace-document.ts';
import { getOperationIdPrefix } from './operation-id.ts';
import { createDamagedRecordError } from './undo-record.ts';

/** Relative to the session's directory. */
export const MOVE_RECORDS_PATH = `${SESSION_DATA_DIRECTORY}/moves.json`;
const MAX_FILE_BYTES = 64 * MiB;

const recordSchema = v.object({
  format: v.literal(1),
  run: v.string(),
  movedAt: v.number(),
  /** Counts the moves of one run. */
  order: v.number(),
  /** The name of the project directory that the session was in. */
  fromProject: v.pipe(v.string(), v.regex(/^(?!\.\.?$)[^/\\]+$/)),
  /** The JSON text of the header's `cwd`. Absent if it had none. */
  fromCwdJson: v.optional(v.pipe(v.string(), v.regex(/^".*"$/s))),
  toCwd: v.string(),
  /** The replaced header frames in base64, by file name and SHA-256 of the header line. */
  headerFrames: v.record(v.string(), v.string()),
  positions: v.array(listPositionSchema),
  /** The workspace that this run added for `toCwd`. */
  addedWorkspaceId: v.optional(v.string()),
  /** The session's cache record from before, and the size of the moved log, for which it is valid again after an undo. */
  cache: v.optional(v.object({ text: v.string(), logBytes: v.number() })),
});

export type MoveRecord = v.InferOutput<typeof recordSchema>;

export interface SessionMove {
  /** `restore --operation` takes it. */
  readonly key: string;
  /** The session's id. */
  readonly id: string;
  /** The session's current directory, relative to the home. */
  readonly path: string;
  readonly run: string;
  readonly movedAt: number;
  readonly order: number;
  readonly toCwd: string;
  /** The index among the session's moves, oldest first. */
  readonly index: number;
  readonly isNewest: boolean;
}

/** Oldest first. `directory` is absolute. */
export async function readMoveRecords(directory: string): Promise<MoveRecord[]> {
  const path = join(directory, MOVE_RECORDS_PATH);
  try {
    return (await readJsonFile(path, v.array(recordSchema), { maxBytes: MAX_FILE_BYTES })) ?? [];
  } catch (error) {
    throw error instanceof ContentError ? createDamagedRecordError(`${path}: ${error.message}`) : error;
  }
}

/** The moves that can be undone. Those of one session are newest first, and so are those of one run. */
export async function listSessionMoves(
  home: string,
  { sessionsWithData }: HomeListing,
): Promise<SessionMove[]> {
  const moves: SessionMove[] = [];
  for (const path of sessionsWithData) {
    const records = await readMoveRecords(join(home, path)).catch(() => []);
    const id = decodeSessionDirectoryName(path.split('/')[2] ?? '');
    for (const [index, { run, movedAt, order, toCwd }] of records.entries()) {
      const key = getOperationIdPrefix(path) + hash('sha256', `move ${run}`).slice(0, 8);
      moves.push({
        key,
        id,
        path,
        run,
        movedAt,
        order,
        toCwd,
        index,
        isNewest: index === records.length - 1,
      });
    }
  }
  return moves.sort((a, b) => b.movedAt - a.movedAt || b.order - a.order);
}

export const describeSessionMove = ({ key, run, movedAt }: SessionMove): UndoableOperation => ({
  id: key,
  operation: 'move',
  run,
  at: new Date(movedAt).toISOString(),
});
