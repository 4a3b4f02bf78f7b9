import { sumBy } from 'es-toolkit';
import type { FileResult } from '../../base/errors/records.ts';
import type { CleanupPart, WithHome, Workload } from '../protocol/api.ts';
import type { WorkItem } from '../state/saved-state.ts';

export type HomeWorkItem = WithHome<WorkItem>;

const LOAD_KEYS = [
  'loadedEventsBefore',
  'loadedEventsAfter',
  'streamFragmentsBefore',
  'streamFragmentsAfter',
] as const;

/** Omits absent figures, so that an item equals its copy in state.json. */
export function createWorkItem(
  file: Pick<FileResult, 'path'> & Partial<FileResult>,
  task?: string,
): WorkItem {
  const { path, savedBytes = 0, trashedBytes } = file;
  if (task) return trashedBytes ? { path, savedBytes, task, trashedBytes } : { path, savedBytes, task };
  const item: { -readonly [Key in keyof WorkItem]: WorkItem[Key] } = { path, savedBytes };
  for (const key of LOAD_KEYS) if (file[key]) item[key] = file[key];
  return item;
}

/** Whether `item` already has the figures that `createWorkItem` would take from `file`. */
export const hasSameFigures = (item: WorkItem, file: FileResult): boolean =>
  item.savedBytes === file.savedBytes && LOAD_KEYS.every((key) => (item[key] ?? 0) === (file[key] ?? 0));

/** A path may be both a log to vacuum and a cleanup candidate. No path contains a NUL. */
export const getItemKey = ({ task, path }: Pick<WorkItem, 'task' | 'path'>): string =>
  task === undefined ? path : `${task}\0${path}`;

type FigureKey = Exclude<keyof WorkItem & keyof FileResult, 'path' | 'task'>;

const sumFigure = (items: readonly WorkItem[], key: FigureKey): number =>
  sumBy(items, (item) => item[key] ?? 0);

export function summarizeWorkload(items: readonly HomeWorkItem[]): Workload {
  const itemsByTask = Map.groupBy(items, ({ task }) => task);
  const logs = itemsByTask.get(undefined) ?? [];
  const sumSavings = (part: readonly WorkItem[]): Pick<CleanupPart, 'savedBytes' | 'trashedBytes'> => ({
    savedBytes: sumFigure(part, 'savedBytes'),
    trashedBytes: sumFigure(part, 'trashedBytes'),
  });
  return {
    ...sumSavings(items),
    logs: logs.map(({ home, path }) => ({ home, path })),
    vacuum: {
      savedBytes: sumFigure(logs, 'savedBytes'),
      loadedEventsBefore: sumFigure(logs, 'loadedEventsBefore'),
      loadedEventsAfter: sumFigure(logs, 'loadedEventsAfter'),
      streamFragmentsBefore: sumFigure(logs, 'streamFragmentsBefore'),
      streamFragmentsAfter: sumFigure(logs, 'streamFragmentsAfter'),
    },
    cleanup: [...itemsByTask].flatMap(([task, part]) =>
      task === undefined ? [] : [{ task, itemCount: part.length, ...sumSavings(part) }],
    ),
  };
}
