import { getErrorCode, getErrorMessage } from './system-errors.ts';
import type { FileStatus, LosslessReason, Reason } from './records.ts';

/** Why one log was not changed. Plain data, so it can cross threads and go into a `FileResult`. */
export interface Failure {
  readonly status: FileStatus;
  readonly reason: Reason;
  readonly message: string;
  /** Set if the failure prevents only renumbering of seqs. */
  readonly lossless?: LosslessReason;
}

const STATUS_BY_REASON: Record<Reason, FileStatus> = {
  'too-few-fragments': 'below-threshold',
  'no-saving': 'below-threshold',
  'recently-written': 'skipped-live',
  'dsh-running': 'skipped-live',
  'session-locked': 'skipped-live',
  'changed-meanwhile': 'skipped-live',
  'restored-by-user': 'skipped-restored',
  'over-cap': 'deferred',
  'future-version': 'unsupported',
  'other-store': 'unsupported',
  'torn-tail': 'unreadable-tail',
  empty: 'unreadable',
  'not-a-log': 'unreadable',
  'bad-frame': 'unreadable',
  'over-limit': 'unreadable',
  'bad-row': 'unparsable',
  'proof-failed': 'verify-failed',
  'disk-full': 'error',
  'no-permission': 'error',
  'io-error': 'error',
  'internal-error': 'error',
  'no-record': 'nothing-to-restore',
  'stops-at-repair': 'nothing-to-restore',
  'record-damaged': 'restore-refused',
  'log-differs': 'restore-refused',
  'later-turns': 'restore-refused',
  'later-repair': 'restore-refused',
  'in-quarantine': 'restore-refused',
  'in-trash': 'restore-refused',
  'later-move': 'restore-refused',
  'session-missing': 'restore-refused',
  'needs-repair': 'move-refused',
  'only-copy': 'remove-refused',
  'destination-exists': 'restore-refused',
  'not-redundant': 'remove-refused',
  'references-unknown': 'retained',
  'unknown-header': 'unsupported',
  'in-database': 'unsupported',
  'future-mtime': 'skipped-live',
};

/** Aborts the work on one log. The run continues with the other logs. */
export class LogError extends Error implements Failure {
  readonly status: FileStatus;
  readonly reason: Reason;

  constructor(
    reason: Reason,
    message: string,
    status: FileStatus = STATUS_BY_REASON[reason],
    options?: ErrorOptions,
  ) {
    super(message, options);
    this.reason = reason;
    this.status = status;
  }
}

/** Changing this log's seqs is not provably safe. A vacuum then only merges frames; a restore must refuse. */
export class NotRenumberableError extends LogError {
  readonly lossless: LosslessReason;

  constructor(lossless: LosslessReason, message: string) {
    super('later-turns', message);
    this.lossless = lossless;
  }
}

/** The request is invalid; for example, it names a session that does not exist. */
export class UsageError extends Error {}

/** An errno name such as `EIO`, libuv's `UNKNOWN`, or one of Node's file system codes. */
const SYSTEM_CODE_PATTERN = /^(?:E[A-Z0-9]+|UNKNOWN|ERR_FS_\w+)$/;

const REASON_BY_SYSTEM_CODE: Record<string, [Reason, string]> = {
  ENOSPC: ['disk-full', 'the disk is full'],
  EDQUOT: ['disk-full', 'the disk quota is used up'],
  EFBIG: ['disk-full', 'the file size limit is reached'],
  EACCES: ['no-permission', 'permission denied'],
  EPERM: ['no-permission', 'not permitted, or another program holds the file'],
  EROFS: ['no-permission', 'the file system is read-only'],
  EBUSY: ['io-error', 'another program holds the file'],
};

export function toFailure(error: unknown): Failure {
  if (error instanceof LogError) {
    const { status, reason, message } = error;
    return {
      status,
      reason,
      message,
      ...(error instanceof NotRenumberableError && { lossless: error.lossless }),
    };
  }
  const code = getErrorCode(error) ?? '';
  const message = getErrorMessage(error);
  if (!SYSTEM_CODE_PATTERN.test(code))
    return createFailure('internal-error', message + describeOrigin(error));
  const [reason, description] = REASON_BY_SYSTEM_CODE[code] ?? ['io-error'];
  return createFailure(reason, description ? `${description} (${message})` : message);
}

/** The error's class and top stack frame, so that a run log is enough for a bug report. */
function describeOrigin(error: unknown): string {
  if (!(error instanceof Error)) return '';
  const [, frame] = /^ {4}(at .*)$/m.exec(error.stack ?? '') ?? [];
  return frame ? ` (${error.name} ${frame})` : '';
}

/** The inverse of `toFailure`. `cause` is the original exception, if it is available. */
export function toError({ status, reason, message, lossless }: Failure, cause?: unknown): LogError {
  if (lossless) return new NotRenumberableError(lossless, message);
  return new LogError(reason, message, status, cause === undefined ? undefined : { cause });
}

export const createFailure = (reason: Reason, message: string): Failure => ({
  status: STATUS_BY_REASON[reason],
  reason,
  message,
});
