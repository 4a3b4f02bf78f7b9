import * as v from 'valibot';
import { settingsSchema } from '../../store/settings/schema.ts';
import type { JobSummary } from '../protocol/app-state.ts';
import { JOB_KINDS } from '../protocol/job-kinds.ts';

const count = v.number();

const jobSummary: v.GenericSchema<unknown, JobSummary> = v.object({
  kind: v.picklist(JOB_KINDS),
  trigger: v.picklist(['cli', 'user', 'schedule']),
  dryRun: v.boolean(),
  finishedAt: count,
  outcome: v.picklist(['done', 'cancelled', 'dsh-running', 'busy', 'error']),
  message: v.optional(v.string()),
  totals: v.object({
    files: count,
    changed: count,
    failed: count,
    bytesBefore: count,
    bytesAfter: count,
    savedBytes: count,
    eventsBefore: count,
    eventsAfter: count,
  }),
  runs: v.array(v.object({ home: v.string(), run: v.string() })),
  statusCounts: v.optional(v.record(v.string(), count), {}),
  skipCounts: v.optional(v.record(v.string(), count), {}),
});

/** One log to vacuum or, with `task`, one candidate of that cleanup task. */
const workItem = v.object({
  path: v.string(),
  task: v.optional(v.string()),
  savedBytes: count,
  trashedBytes: v.optional(count),
  loadedEventsBefore: v.optional(count),
  loadedEventsAfter: v.optional(count),
  streamFragmentsBefore: v.optional(count),
  streamFragmentsAfter: v.optional(count),
  /** In a queue: the last attempt showed that it cannot be done beside DSH. */
  needsDshStopped: v.optional(v.boolean()),
  /** In a queue: the number of attempts that met a lock whose holder cannot be polled, and the time of the next. */
  retry: v.optional(v.object({ count, at: count })),
});

const offer = v.pipe(
  v.object({
    id: v.string(),
    createdAt: count,
    isPostponed: v.optional(v.boolean(), false),
    omittedCount: v.optional(count, 0),
    /** The `getMeasurementKey` of the settings that it was measured with. */
    measurementKey: v.optional(v.string(), ''),
    items: v.optional(v.array(workItem), []),
    // Release 0.1.0 named the items `logs`, and stored the queue as an approved offer.
    logs: v.optional(v.array(workItem), []),
    approved: v.optional(v.boolean()),
  }),
  v.transform(({ logs, items, ...fields }) => ({ ...fields, items: [...items, ...logs] })),
);

/** Stored per home, because the app and `ui --home` may manage different homes. */
const home = v.pipe(
  v.looseObject({
    booking: v.nullish(v.object({ timetable: v.string(), dueAt: count }), null),
    lastRunAt: v.nullish(count, null),
    /** The `booking.dueAt` that the user was told is a week overdue. */
    overdueNotifiedFor: v.nullish(count, null),
    offer: v.nullish(offer, null),
    queue: v.optional(v.array(workItem), []),
    /** The values last derived from the disk, which are shown while the home is not mounted. */
    savedBytes: v.optional(count, 0),
    damaged: v.optional(count, 0),
  }),
  v.transform((fields) =>
    fields.offer?.approved ? { ...fields, offer: null, queue: fields.offer.items } : fields,
  ),
);

/** A later release may add keys under the same version: they are preserved. Contains no text from a session. */
export const savedStateSchema = v.looseObject({
  version: v.literal(
    1,
    ({ received }) => `expected 1 but received ${received}; another release of DSH Vacuum wrote the file`,
  ),
  started: v.optional(v.boolean(), false),
  pluginImportAnswered: v.optional(v.boolean(), false),
  /** The values that were on offer at that answer, as JSON. Release 0.1.0 did not store them. */
  pluginImportValues: v.optional(v.string()),
  /** Used while config.json is invalid. */
  lastValidSettings: v.fallback(v.nullish(settingsSchema, null), null),
  paused: v.optional(v.boolean(), false),
  failure: v.nullish(jobSummary, null),
  lastVacuum: v.nullish(jobSummary, null),
  homes: v.optional(v.record(v.string(), home), {}),
});

export type SavedState = Readonly<v.InferOutput<typeof savedStateSchema>>;
export type SavedHomeState = Readonly<v.InferOutput<typeof home>>;
export type SavedOffer = Readonly<v.InferOutput<typeof offer>>;
export type WorkItem = Readonly<v.InferOutput<typeof workItem>>;

export const INITIAL_STATE: SavedState = v.parse(savedStateSchema, { version: 1 });
const INITIAL_HOME_STATE: SavedHomeState = v.parse(home, {});

export const getHomeState = (state: SavedState, path: string): SavedHomeState =>
  state.homes[path] ?? INITIAL_HOME_STATE;

export function updateHomes(
  state: SavedState,
  paths: readonly string[],
  getChanges: (home: SavedHomeState, path: string) => Partial<SavedHomeState>,
): SavedState {
  const homes = { ...state.homes };
  for (const path of paths) {
    const before = getHomeState(state, path);
    homes[path] = { ...before, ...getChanges(before, path) };
  }
  return { ...state, homes };
}

export const sumOverHomes = (
  state: SavedState,
  paths: readonly string[],
  key: 'savedBytes' | 'damaged',
): number => paths.reduce((sum, path) => sum + getHomeState(state, path)[key], 0);
