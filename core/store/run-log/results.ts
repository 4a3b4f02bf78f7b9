import { getFormat } from '../../dsh/format/versions.ts';
import type { LogMetadata } from '../../dsh/validation/log-validator.ts';
import type { LogEntry, InaccessibleEntry } from '../../dsh/home/logs.ts';
import type { FileResult, FileStatus, LoadCounts, Reason, RunTotals } from '../../base/errors/records.ts';

const CHANGE_STATUSES: ReadonlySet<FileStatus> = new Set([
  'would-vacuum',
  'vacuumed',
  'would-restore',
  'restored',
  'would-repair',
  'repaired',
  'would-quarantine',
  'quarantined',
  'would-trash',
  'trashed',
  'would-move',
  'moved',
  'would-remove',
  'removed',
]);

const FAILURE_STATUSES: ReadonlySet<FileStatus> = new Set([
  'verify-failed',
  'unreadable',
  'unparsable',
  'prune-failed',
  'error',
  'restore-refused',
  'remove-refused',
  'move-refused',
  'damaged',
]);

/** The statuses of a log that was skipped whatever its saving would be. */
const SKIP_STATUSES: ReadonlySet<FileStatus> = new Set([
  'skipped-live',
  'skipped-restored',
  'deferred',
  'unsupported',
  'unreadable-tail',
]);

const DSH_REASONS: ReadonlySet<Reason | undefined> = new Set<Reason>([
  'dsh-running',
  'session-locked',
  'changed-meanwhile',
]);

export const isSkippedForDsh = ({ status, reason }: FileResult): boolean =>
  status === 'skipped-live' && DSH_REASONS.has(reason);

export const isChange = ({ status }: FileResult): boolean => CHANGE_STATUSES.has(status);

/** A change that carries a `reason` was made, but a step after it failed. */
export const isFailure = ({ status, reason }: FileResult): boolean =>
  FAILURE_STATUSES.has(status) ||
  (['vacuumed', 'restored', 'trashed', 'moved'].includes(status) && reason !== undefined);

export type FileIdentity = Pick<LogEntry, 'id' | 'path'> & Partial<LogEntry>;
type Fields = Pick<FileResult, 'status'> & Partial<Omit<FileResult, 'savedBytes'>>;

/** A result for `log`. What `fields` leaves out is unchanged or unknown. */
export function createFileResult<Given extends Fields>(log: FileIdentity, fields: Given): FileResult & Given {
  const { id, path, version = 0, newestVersion = 0, size = 0, modifiedAt = 0 } = log;
  const { bytesBefore = size, bytesAfter = bytesBefore, keptBytes = 0 } = fields;
  return {
    id,
    path,
    version,
    ...(newestVersion > version && { superseded: true }),
    ...(log.inDatabase && { inDatabase: true }),
    modifiedAt: Math.round(modifiedAt),
    bytesBefore,
    bytesAfter,
    keptBytes,
    savedBytes: bytesBefore - bytesAfter - keptBytes,
    eventsBefore: null,
    eventsAfter: null,
    ...fields,
  };
}

export const createInaccessibleResult = ({ id, path, ...failure }: InaccessibleEntry): FileResult =>
  createFileResult({ id, path }, failure);

/** The size of a log in memory: `events` includes the fragments inside streams, and `seqs` does not. */
export type EventCounts = Pick<LogMetadata, 'seqs' | 'events'>;

export const createEventFields = (
  before: EventCounts | undefined,
  after: EventCounts | undefined,
): Pick<FileResult, 'eventsBefore' | 'eventsAfter'> & LoadCounts => ({
  eventsBefore: before?.events ?? null,
  eventsAfter: after?.events ?? null,
  ...(before &&
    after && {
      loadedEventsBefore: before.seqs,
      loadedEventsAfter: after.seqs,
      streamFragmentsBefore: before.events - before.seqs,
      streamFragmentsAfter: after.events - after.seqs,
    }),
});

/** `counts` with `fragmentCount` more fragments, which are events in v0 and v1 and stream fragments from v2 on. */
export const addFragments = (
  { seqs, events }: EventCounts,
  fragmentCount: number,
  version: number,
): EventCounts => ({
  seqs: getFormat(version).fragments === 'events' ? seqs + fragmentCount : seqs,
  events: events + fragmentCount,
});

export function computeTotals(files: readonly FileResult[]): RunTotals {
  const changed = files.filter(isChange);
  const skipped = files.filter(({ status }) => SKIP_STATUSES.has(status));
  const sumField = (key: keyof RunTotals & keyof FileResult): number =>
    changed.reduce((total, file) => total + (file[key] ?? 0), 0);
  return {
    files: files.length,
    changed: changed.length,
    failed: files.filter(isFailure).length,
    bytesBefore: sumField('bytesBefore'),
    bytesAfter: sumField('bytesAfter'),
    savedBytes: sumField('savedBytes'),
    ...(changed.some(({ trashedBytes }) => trashedBytes !== undefined) && {
      trashedBytes: sumField('trashedBytes'),
    }),
    eventsBefore: sumField('eventsBefore'),
    eventsAfter: sumField('eventsAfter'),
    loadedEventsBefore: sumField('loadedEventsBefore'),
    loadedEventsAfter: sumField('loadedEventsAfter'),
    streamFragmentsBefore: sumField('streamFragmentsBefore'),
    streamFragmentsAfter: sumField('streamFragmentsAfter'),
    skipped: skipped.length,
    skippedBytes: skipped.reduce((total, { bytesBefore }) => total + bytesBefore, 0),
  };
}
