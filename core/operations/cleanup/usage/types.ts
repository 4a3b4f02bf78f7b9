// The renderer loads this module through core/app/protocol, so it must not import Node built-ins.

export const USAGE_CATEGORIES = [
  'current-logs',
  'superseded-generations',
  'attachments',
  'caches',
  'leftovers',
  'own-data',
  'other',
] as const;

export type UsageCategory = (typeof USAGE_CATEGORIES)[number];

/** The category of each cleanup task's candidates. */
export const CATEGORY_BY_TASK: Readonly<Record<string, UsageCategory>> = {
  attachments: 'attachments',
  backups: 'leftovers',
  'cache-records': 'caches',
  'deletion-residue': 'leftovers',
  'empty-directories': 'leftovers',
  'orphan-sessions': 'leftovers',
  'request-images': 'caches',
  'search-indexes': 'caches',
  'superseded-generations': 'superseded-generations',
};

export interface UsagePart {
  /** A file or directory, relative to the home. `*` stands for every project or session. */
  readonly path: string;
  readonly bytes: number;
}

export interface CategoryUsage {
  readonly category: UsageCategory;
  /** The sum of the file sizes. A file with several hard links counts once. */
  readonly bytes: number;
  readonly fileCount: number;
  /** The bytes that `command` is known to free. */
  readonly freeableBytes: number;
  /** The part of `freeableBytes` that `command` moves to the trash, and so is freed when the trash is emptied. */
  readonly viaTrashBytes: number;
  /** The size of the files that have not been examined. Up to this much more may be freeable. */
  readonly unmeasuredBytes: number;
  /** The arguments of the `dsh-vacuum` command that frees space here. Null if there is none. */
  readonly command: string | null;
  /** At most five, largest first. */
  readonly largestParts: readonly UsagePart[];
}

export interface HomeUsage {
  readonly home: string;
  /** The sum over `categories`. */
  readonly bytes: number;
  /** One for each of `USAGE_CATEGORIES`, in that order. */
  readonly categories: readonly CategoryUsage[];
  /** The session directories that count as `leftovers` because `cleanPreview` found them to be orphans. */
  readonly orphanDirectories: readonly string[];
  /** The paths whose contents are not counted: unreadable ones, and links in place of a directory of DSH. */
  readonly uncountedPaths: readonly { readonly path: string; readonly cause: 'link' | 'unreadable' }[];
}
