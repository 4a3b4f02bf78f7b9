import type { Command } from 'commander';
import { UsageError } from '../../core/base/errors/failure.ts';
import type { FileResult, RunReport } from '../../core/base/errors/records.ts';
import { CLEANUP_TASKS, runClean } from '../../core/operations/cleanup/run-clean.ts';
import { isChange } from '../../core/store/run-log/results.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { type Column, formatTable } from '../terminal/table.ts';
import { formatBytes, pluralize } from '../terminal/text.ts';
import { abbreviateId, SIZE_COLUMN, STATUS_COLUMN } from '../views/columns.ts';
import { formatUndoHint } from '../views/undo-hint.ts';

/** For each task and status. `--json` lists every item. */
const MAX_LISTED_ITEMS = 10;

/** Shortens a path in a session's directory to start with the abbreviated session id. */
const abbreviatePath = (path: string): string =>
  path.replace(/^sessions\/[^/]+\/([^/]+)/, (_, directory: string) => abbreviateId(directory));

const COLUMNS: Column<FileResult>[] = [
  { heading: 'TASK', formatCell: ({ task = '' }) => task },
  SIZE_COLUMN,
  { heading: 'PATH', formatCell: ({ path }) => abbreviatePath(path) },
  STATUS_COLUMN,
];

const TASK_HELP = `\nTasks:\n${CLEANUP_TASKS.map(({ name, description }) => `  ${name.padEnd(24)}${description}`).join('\n')}`;

/** Replaces the smallest results of each task and status with one row for their sum. */
function collapseResults(files: readonly FileResult[]): FileResult[] {
  const groups = Map.groupBy(files, ({ task, status }) => `${task} ${status}`);
  return [...groups.values()].flatMap((results) => {
    const [first, ...others] = results.slice(MAX_LISTED_ITEMS);
    if (!first || others.length === 0) return results;
    const bytesBefore = others.reduce((sum, result) => sum + result.bytesBefore, first.bytesBefore);
    const summary = { ...first, path: `and ${others.length + 1} more`, bytesBefore, message: undefined };
    return [...results.slice(0, MAX_LISTED_ITEMS), summary];
  });
}

function formatSavings({ totals, dryRun }: RunReport, retentionDays: number): string[] {
  const { changed, savedBytes, trashedBytes = 0 } = totals;
  return [
    `${pluralize(changed, 'item')} ${dryRun ? 'can be' : changed === 1 ? 'was' : 'were'} removed.`,
    `Freed now: ${formatBytes(savedBytes)}, in caches that DSH rebuilds.`,
    `Freed when the trash is emptied: ${formatBytes(trashedBytes)}. That is after ${pluralize(retentionDays, 'day')} by the app or the next command with --yes, or now by "dsh-vacuum trash --empty".`,
  ];
}

async function formatReport(report: RunReport, retentionDays: number): Promise<string[]> {
  const { files, run, totals } = report;
  if (files.length === 0) return ['There is nothing to clean.'];
  const rows = collapseResults(files.toSorted((a, b) => Number(isChange(b)) - Number(isChange(a))));
  return [
    ...(await formatTable(COLUMNS, rows)),
    '',
    ...(totals.changed > 0 ? formatSavings(report, retentionDays) : ['Nothing can be removed.']),
    ...(files.some(({ status }) => status === 'trashed') ? [formatUndoHint(run)] : []),
  ];
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'yes', 'json')
    .description('move unneeded files to the trash, and delete caches that DSH rebuilds')
    .argument('[task...]', 'the tasks to run (default for a preview: all)')
    .option('--all', 'run every task')
    .addHelpText('after', TASK_HELP)
    .action((tasks: string[], options: CommonOptions) => {
      if (options.all && tasks.length > 0) throw new UsageError('Specify either task names or --all.');
      if (options.yes && !options.all && tasks.length === 0)
        throw new UsageError('clean --yes requires a task name or --all.');
      let retentionDays = 0;
      return cli.runMutating(options, {
        run(context, request) {
          retentionDays = context.settings.trashRetentionDays;
          return runClean(context, { ...request, tasks: tasks.length > 0 ? tasks : undefined });
        },
        formatReport: (report) => formatReport(report, retentionDays),
        formatQuestion: ({ totals }) => `Remove ${pluralize(totals.changed, 'item')}?`,
      });
    });
}
