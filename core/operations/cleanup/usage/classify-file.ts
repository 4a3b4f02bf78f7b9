import { type Generation, parseGenerationName } from '../../../dsh/format/versions.ts';
import { SESSION_DATA_DIRECTORY } from '../../../dsh/home/home-paths.ts';
import { isOldAttachmentFile, parseAttachmentDigest } from '../attachments/attachment-files.ts';
import { isDeletionResidue, parseBackupName } from '../candidates/leftover-names.ts';
import { REQUEST_IMAGE_DIRECTORY } from '../candidates/rebuildable-caches.ts';
import type { WalkedFile } from '../candidates/walk-files.ts';
import type { UsageCategory } from './types.ts';

export interface FileClass {
  readonly category: UsageCategory;
  /** The `UsagePart.path` that the file counts towards. */
  readonly part: string;
  /**
   * Whether the file can be freed: at once, through the trash, as the catalog's entry for the log says, or as
   * only a preview of `clean` can tell. Undefined if it cannot.
   */
  readonly freeing?: 'now' | 'via-trash' | 'catalog' | 'unmeasured';
  /** For an old generation or a backup: the path of the log that must contain it. */
  readonly currentLogPath?: string;
}

export interface ClassificationContext {
  readonly now: number;
  /** Relative to the home. */
  readonly oldIndexFiles: ReadonlySet<string>;
  readonly orphanDirectories: ReadonlySet<string>;
}

const PROJECTION_CACHE_NAME = /^session_projcache(?:\.json)?$/;
const DEFAULT_RUN_LOG = 'logs/session-vacuum.jsonl';

/** Decides from the path and the metadata alone. */
export function classifyFile(file: WalkedFile, context: ClassificationContext): FileClass {
  const { path } = file;
  const segments = path.split('/');
  const [root = '', child = ''] = segments;
  if (root === 'sessions') return classifySessionFile(file, segments, context);
  const part = segments.slice(0, 2).join('/');
  if (root === 'attachments') {
    const mayBeUnused = parseAttachmentDigest(path) !== undefined && isOldAttachmentFile(file, context.now);
    return { category: 'attachments', part, freeing: mayBeUnused ? 'unmeasured' : undefined };
  }
  if (root === 'cache') {
    const isFreeable = context.oldIndexFiles.has(path) || path.startsWith(`${REQUEST_IMAGE_DIRECTORY}/`);
    return { category: 'caches', part, freeing: isFreeable ? 'now' : undefined };
  }
  if (root === 'storages' && PROJECTION_CACHE_NAME.test(child))
    return { category: 'caches', part, freeing: 'unmeasured' };
  if (root === 'dsh-vacuum')
    return { category: 'own-data', part, freeing: child === 'trash' ? 'now' : undefined };
  if (path.startsWith(DEFAULT_RUN_LOG)) return { category: 'own-data', part: DEFAULT_RUN_LOG };
  return { category: 'other', part: root };
}

function classifySessionFile(
  { name, stats, siblings }: WalkedFile,
  segments: readonly string[],
  { orphanDirectories }: ClassificationContext,
): FileClass {
  if (segments.length < 4) return { category: 'other', part: 'sessions' };
  const project = `sessions/${segments[1]}`;
  const directory = `${project}/${segments[2]}`;
  if (isDeletionResidue(directory) || orphanDirectories.has(directory))
    return { category: 'leftovers', part: directory, freeing: 'via-trash' };
  if (segments[3] === SESSION_DATA_DIRECTORY)
    return { category: 'own-data', part: `sessions/*/*/${SESSION_DATA_DIRECTORY}` };

  const isCopyOfLog = segments.length === 4 && stats.isFile();
  const generation = isCopyOfLog ? parseGenerationName(name) : undefined;
  if (!generation && !(isCopyOfLog && parseBackupName(name))) return { category: 'other', part: 'sessions' };
  const newest = siblings.length === 1 ? undefined : findNewestLog(siblings);
  const currentLogPath = newest && `${directory}/${newest.name}`;
  if (!generation) return { category: 'leftovers', part: directory, freeing: 'catalog', currentLogPath };
  return newest && newest.version > generation.version
    ? { category: 'superseded-generations', part: project, freeing: 'catalog', currentLogPath }
    : { category: 'current-logs', part: project, freeing: 'catalog' };
}

function findNewestLog(entries: WalkedFile['siblings']): (Generation & { name: string }) | undefined {
  let newest: (Generation & { name: string }) | undefined;
  for (const { name } of entries) {
    const generation = parseGenerationName(name);
    if (generation && generation.version > (newest?.version ?? -1)) newest = { ...generation, name };
  }
  return newest;
}
