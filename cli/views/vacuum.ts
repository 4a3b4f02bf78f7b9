import type { FileResult, RunReport, RunTotals } from '../../core/base/errors/records.ts';
import { isChange, isSkippedForDsh } from '../../core/store/run-log/results.ts';
import type { Column } from '../terminal/table.ts';
import { pluralize, formatBytes, formatCount, sanitizeTerminalText } from '../terminal/text.ts';
import { LOG_COLUMNS, STATUS_COLUMN } from './columns.ts';
import { formatResultTable } from './untouched.ts';
import { formatUndoHint } from './undo-hint.ts';

const SAVING_COLUMN: Column<FileResult> = {
  heading: 'SAVING',
  align: 'right',
  formatCell: (file) => (isChange(file) ? formatBytes(file.savedBytes) : '-'),
};

function createCountColumn(
  heading: string,
  getCounts: (file: FileResult) => (number | undefined)[],
): Column<FileResult> {
  return {
    heading,
    align: 'right',
    formatCell: (file) =>
      [...new Set(getCounts(file))]
        .filter((count) => typeof count === 'number')
        .map(formatCount)
        .join(' -> ') || '-',
  };
}

const EVENTS_COLUMN = createCountColumn('EVENTS', (file) => [
  file.loadedEventsBefore,
  file.loadedEventsAfter,
]);

const FRAGMENTS_COLUMN = createCountColumn('FRAGMENTS', (file) =>
  file.streamFragmentsBefore ? [file.streamFragmentsBefore, file.streamFragmentsAfter] : [],
);

/** The column of stream fragments is omitted if no log has any, as in v0 and v1. */
export const getCountColumns = (files: readonly FileResult[]): Column<FileResult>[] =>
  files.some(({ streamFragmentsBefore }) => streamFragmentsBefore)
    ? [EVENTS_COLUMN, FRAGMENTS_COLUMN]
    : [EVENTS_COLUMN];

export async function formatVacuumReport(report: RunReport): Promise<string[]> {
  const { files, totals, dryRun, run } = report;
  if (files.length === 0) return [`No session logs in ${sanitizeTerminalText(report.home)}.`];
  return [
    ...(await formatResultTable(
      [...LOG_COLUMNS, SAVING_COLUMN, ...getCountColumns(files), STATUS_COLUMN],
      files,
    )),
    '',
    formatSaving(report),
    ...formatLoadReduction(totals, dryRun),
    ...formatSkippedLogs(report),
    ...(dryRun || totals.changed === 0 ? [] : [formatUndoHint(run)]),
  ];
}

function formatSaving({ totals, dryRun }: RunReport): string {
  const { files, changed, failed, skipped = 0, bytesBefore, savedBytes } = totals;
  const failures = failed > 0 ? ` ${pluralize(failed, 'log')} failed.` : '';
  if (changed === 0 && skipped > 0)
    return `Total: 0 of ${pluralize(files, 'log')} ${dryRun ? 'would be ' : ''}vacuumed.${failures}`;
  if (changed === 0) return `Total: nothing to vacuum in ${pluralize(files, 'log')}.${failures}`;
  const space =
    savedBytes >= 0
      ? `${dryRun ? 'would save' : 'saved'} ${formatBytes(savedBytes)} of ${formatBytes(bytesBefore)}, after subtracting undo data`
      : `${dryRun ? 'would take' : 'took'} ${formatBytes(-savedBytes)} more, because the originals are kept`;
  return `Total: ${formatCount(changed)} of ${pluralize(files, 'log')} ${space}.${failures}`;
}

function formatLoadReduction(totals: RunTotals, dryRun: boolean): string[] {
  const formatReduction = (noun: string, before = 0, after = 0): string | undefined =>
    after < before ? `${pluralize(after, noun)} instead of ${formatCount(before)}` : undefined;
  const events = formatReduction('event', totals.loadedEventsBefore, totals.loadedEventsAfter);
  const fragments = formatReduction(
    'stream fragment',
    totals.streamFragmentsBefore,
    totals.streamFragmentsAfter,
  );
  if (!events && !fragments) return [];
  const verb = dryRun ? 'would load' : 'loads';
  return [`DSH ${verb} ${events ?? 'the same events'}${fragments ? `, with ${fragments}` : ''}.`];
}

/** States what the total leaves out. */
export function formatSkippedLogs({ files, totals: { skipped = 0, skippedBytes = 0 } }: RunReport): string[] {
  if (skipped === 0) return [];
  const advice = [
    files.some(({ status }) => status === 'deferred') && 'Add --all to ignore maxFilesPerRun.',
    files.some(isSkippedForDsh) && 'Add --wait to wait for DSH to exit.',
  ];
  const summary = `Not in this total: ${pluralize(skipped, 'skipped log')} of ${formatBytes(skippedBytes)}.`;
  return [[summary, ...advice].filter(Boolean).join(' ')];
}
