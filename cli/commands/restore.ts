import { type Command, Option } from 'commander';
import { runRestore } from '../../core/operations/restore/run-restore.ts';
import { UsageError } from '../../core/base/errors/failure.ts';
import type { FileResult, RunReport } from '../../core/base/errors/records.ts';
import { isChange } from '../../core/store/run-log/results.ts';
import type { MutatingOperation, Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { type Column, formatTable } from '../terminal/table.ts';
import { pluralize, formatBytes } from '../terminal/text.ts';
import { LOG_COLUMNS, SESSION_COLUMN, STATUS_COLUMN } from '../views/columns.ts';
import { formatResultTable } from '../views/untouched.ts';
import { formatSkippedLogs, getCountColumns } from '../views/vacuum.ts';

interface RestoreOptions extends CommonOptions {
  readonly run?: string;
  readonly operation?: string[];
  readonly discardLaterTurns?: boolean;
  readonly to?: string;
}

const RESTORED_SIZE_COLUMN: Column<FileResult> = {
  heading: 'RESTORED',
  align: 'right',
  formatCell: (file) => (isChange(file) ? formatBytes(file.bytesAfter) : '-'),
};

const UNDOES_COLUMN: Column<FileResult> = {
  heading: 'UNDOES',
  formatCell: ({ undoes = [] }) =>
    undoes.map(({ operation, at }) => `${operation} ${at.slice(0, 10)}`.trim()).join(', ') || '-',
};

async function formatReport(report: RunReport): Promise<string[]> {
  const { files, totals, dryRun } = report;
  if (files.length === 0) return ['Nothing to restore.'];
  const failures = totals.failed > 0 ? ` ${pluralize(totals.failed, 'log')} failed.` : '';
  const total = `Total: ${pluralize(totals.changed, 'log')} ${dryRun ? 'would be restored' : 'restored'}.${failures}`;
  return [
    ...(await formatResultTable(
      [...LOG_COLUMNS, RESTORED_SIZE_COLUMN, ...getCountColumns(files), UNDOES_COLUMN, STATUS_COLUMN],
      files,
    )),
    '',
    total,
    ...formatSkippedLogs(report),
  ];
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'all', 'yes', 'json')
    .description('undo vacuums, keeping later turns; with --session, also a repair or a quarantine')
    .option('--run <id>', 'undo only this run, and later vacuums of the logs it changed')
    .addOption(
      new Option('--operation <id>', 'undo only this operation or quarantine entry; repeatable')
        .argParser((id, previousIds: string[] = []) => [...previousIds, id])
        .conflicts('run'),
    )
    .option('--discard-later-turns', 'undo a repair even if that removes the turns added after it')
    .addOption(
      new Option(
        '--to <file>',
        "write one session's original to a new file without changing its log",
      ).conflicts('dryRun'),
    )
    .action(async (options: RestoreOptions) => {
      const { run, operation: operations, discardLaterTurns, to } = options;
      const restore: MutatingOperation<FileResult> = {
        selectorScope: 'stored',
        run: (context, request) =>
          runRestore(context, { run, operations, discardLaterTurns, to, ...request }),
        formatReport,
        formatQuestion: ({ totals }) => `Restore ${pluralize(totals.changed, 'log')}?`,
      };
      if (to === undefined) return cli.runMutating(options, restore);
      if (options.session?.length !== 1)
        throw new UsageError(`--to requires exactly one --session, but got ${options.session?.length ?? 0}.`);
      await cli.runReadOnly(options, {
        ...restore,
        formatReport: ({ files }) => formatTable([SESSION_COLUMN, STATUS_COLUMN], files),
      });
    });
}
