import type { Command } from 'commander';
import type { RunReport } from '../../core/base/errors/records.ts';
import { runDelete } from '../../core/operations/delete/run-delete.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { formatTable } from '../terminal/table.ts';
import { formatBytes, pluralize } from '../terminal/text.ts';
import { LOG_COLUMNS, STATUS_COLUMN } from '../views/columns.ts';
import { formatUndoHint } from '../views/undo-hint.ts';

async function formatReport(
  { files, totals, dryRun, run }: RunReport,
  retentionDays: number,
): Promise<string[]> {
  const table = await formatTable([...LOG_COLUMNS, STATUS_COLUMN], files);
  if (totals.changed === 0) return files.length > 0 ? table : ['No session is selected.'];
  return [
    ...table,
    '',
    `Total: ${pluralize(totals.changed, 'session')} ${dryRun ? 'would be moved' : 'moved'} to the trash.`,
    `${formatBytes(totals.trashedBytes ?? 0)} is freed when the trash is emptied: after ${pluralize(retentionDays, 'day')} by the app or the next command with --yes, or now by "dsh-vacuum trash --empty".`,
    ...(dryRun ? [] : [formatUndoHint(run)]),
  ];
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'yes', 'json')
    .description('move sessions, with their subagent and side sessions, to the trash')
    .action((options: CommonOptions) => {
      let retentionDays = 0;
      return cli.runMutating(options, {
        run(context, request) {
          retentionDays = context.settings.trashRetentionDays;
          return runDelete(context, request);
        },
        formatReport: (report) => formatReport(report, retentionDays),
        formatQuestion: ({ totals }) => `Move ${pluralize(totals.changed, 'session')} to the trash?`,
      });
    });
}
