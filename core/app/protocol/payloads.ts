import type { ExportResult } from '../../engine/conversation/types.ts';
import type { FileResult } from '../../base/errors/records.ts';
import type { QuarantineEntry } from '../../transaction/quarantine/entry.ts';
import type { TrashEntry } from '../../transaction/trash/list.ts';
import type { JobSummary } from './app-state.ts';
import type { PastRun as LoggedRun } from '../../store/run-log/run-log.ts';

export type { SettingIssue, SettingIssueCode } from '../../store/settings/issues.ts';
export type { LanguageSetting, Settings, SettingsPatch } from '../../store/settings/schema.ts';
export type {
  FileResult,
  FileStatus,
  LoadCounts,
  LosslessReason,
  OperationName,
  Reason,
  RunOutcome,
  Trigger,
  UndoableOperation,
} from '../../base/errors/records.ts';
export type {
  Diagnosis,
  Effect,
  Finding,
  FindingKind,
  Loss,
  FindingLocation,
  Release,
  Remedy,
  Severity,
} from '../../engine/diagnosis/model/findings.ts';
export type { CategoryUsage, HomeUsage, UsageCategory } from '../../operations/cleanup/usage/types.ts';
export type { MessageMatch } from '../../engine/conversation/sessions/search-log.ts';
export type { BackupSummary } from '../../store/history/backups.ts';
export type {
  Block,
  ConversationPage,
  ExportFormat,
  FindMatch,
  FindResult,
  PagedMessage,
  SessionHeader,
} from '../../engine/conversation/types.ts';

/** `title` and `cwd` are those of the session, if the item is or contains a readable log. */
export interface TrashItem
  extends Omit<TrashEntry, 'files' | 'positions' | 'batchKey'>, Pick<FileResult, 'title' | 'cwd'> {
  /** The earliest time at which it is deleted. */
  readonly expiresAt: number;
}

export type QuarantinedItem = QuarantineEntry & Pick<FileResult, 'title' | 'cwd'>;

export type ExportedFile = Pick<ExportResult, 'damaged' | 'inDatabase'> & { readonly path: string };

/** `files` holds only the first 100 of `fileCount`; `listRunFiles` has the rest. */
export interface PastRun extends LoggedRun, Pick<JobSummary, 'statusCounts' | 'skipCounts'> {
  readonly fileCount: number;
  /** Whether `restoreRuns` has something to undo: a vacuum, a move, or items in the trash. */
  readonly restorable: boolean;
}
