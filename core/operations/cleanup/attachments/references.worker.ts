import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { getErrorMessage } from '../../../base/errors/system-errors.ts';
import { CancelledError, type TaskControl, throwIfStopped } from '../../../base/workers/control.ts';
import { defineTask } from '../../../base/workers/task.ts';
import { walkFiles } from '../candidates/walk-files.ts';
import { ReferenceScanner } from './scan-references.ts';

const SEARCHED_DIRECTORIES = [
  'storages',
  'dsh-vacuum/quarantine',
  'dsh-vacuum/trash',
  'dsh-vacuum/history',
  'sessions',
];
/** Undo records and parity hold no text that their log lacks. The others are file managers' metadata. */
const SKIPPED_NAME =
  /\.\d+\.(?:vacuum|repair|rebuild|restore)\.(?:pending|undo|spent|parity)$|^(?:\.DS_Store|\._.*|Thumbs\.db|desktop\.ini)$/;

/** It lists the paths of the attachments in its batch. */
const TRASH_MANIFEST_PATH = /^dsh-vacuum\/trash\/[^/]+\/manifest\.json$/;

interface ReferenceSearch {
  readonly home: string;
  readonly digests: ReadonlySet<string>;
  /** The parts in the trash that are attachments, relative to the home. They are not searched. */
  readonly trashedAttachments: ReadonlySet<string>;
  /** The task reads the files whose path hashes to `shardIndex`, of `shardCount`. */
  readonly shardIndex: number;
  readonly shardCount: number;
  readonly control: TaskControl;
}

export interface ReferenceSearchResult {
  readonly referencedDigests: ReadonlySet<string>;
  /** Why the search is incomplete, if it is. */
  readonly problem?: string;
}

export const findReferencesTask = defineTask(
  ({
    home,
    digests,
    trashedAttachments,
    shardIndex,
    shardCount,
    control,
  }: ReferenceSearch): ReferenceSearchResult => {
    const scanner = new ReferenceScanner(digests, () => throwIfStopped(control));
    const { referencedDigests } = scanner;
    let currentPath = '';
    try {
      for (const directory of SEARCHED_DIRECTORIES) {
        currentPath = directory;
        // A dangling link, as to a volume that is not mounted, must not pass for an empty directory.
        if (lstatSync(join(home, directory), { throwIfNoEntry: false })) statSync(join(home, directory));
        for (const { path, name, stats } of walkFiles(home, directory)) {
          if (crc32(path) % shardCount !== shardIndex) continue;
          if (SKIPPED_NAME.test(name) || TRASH_MANIFEST_PATH.test(path)) continue;
          if (trashedAttachments.has(path.split('/', 4).join('/'))) continue;
          currentPath = path;
          if (!stats.isFile()) throw new Error('it is a link or a special file');
          if (stats.size > 0) scanner.scanFile(join(home, path));
          if (referencedDigests.size === digests.size) return { referencedDigests };
          currentPath = directory;
        }
      }
      return { referencedDigests };
    } catch (error) {
      if (error instanceof CancelledError) throw error;
      return { referencedDigests, problem: `${currentPath} cannot be searched: ${getErrorMessage(error)}` };
    }
  },
);
