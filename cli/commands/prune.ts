import type { Command } from 'commander';
import { UsageError } from '../../core/base/errors/failure.ts';
import type { RunReport } from '../../core/base/errors/records.ts';
import { runPrune } from '../../core/operations/cleanup/run-prune.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions, hasSelection } from '../options.ts';
import { pluralize, formatBytes } from '../terminal/text.ts';
import { LOG_COLUMNS, STATUS_COLUMN } from '../views/columns.ts';
import { formatResultTable } from '../views/untouched.ts';

const REMOVAL_WARNING =
  'Removal is permanent and also deletes the undo records of the file. Older DSH releases no longer list that session.';

async function formatReport({ files, totals, dryRun }: RunReport): Promise<string[]> {
  if (files.length === 0) return ['There are no superseded logs.'];
  const total = `Total: ${pluralize(totals.changed, 'log')}, ${formatBytes(totals.savedBytes)}, ${dryRun ? 'would be removed' : 'removed'}.`;
  return [
    ...(await formatResultTable([...LOG_COLUMNS, STATUS_COLUMN], files)),
    '',
    total,
    ...(totals.changed > 0 ? [REMOVAL_WARNING] : []),
  ];
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'all', 'yes', 'json')
    .description('permanently delete the old log of a migrated session, if the new log contains all of it')
    .action((options: CommonOptions) => {
      if (options.yes && !options.all && !hasSelection(options))
        throw new UsageError('prune --yes requires --session ID or --all.');
      return cli.runMutating(options, {
        run: runPrune,
        formatReport,
        formatQuestion: ({ totals }) => `Permanently delete ${pluralize(totals.changed, 'superseded log')}?`,
      });
    });
}
