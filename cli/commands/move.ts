import { resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../core/base/errors/failure.ts';
import type { RunReport } from '../../core/base/errors/records.ts';
import { runMove } from '../../core/operations/move/run-move.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { pluralize } from '../terminal/text.ts';
import { PROJECT_COLUMN, SESSION_COLUMN, SIZE_COLUMN, STATUS_COLUMN } from '../views/columns.ts';
import { formatResultTable } from '../views/untouched.ts';
import { formatUndoHint } from '../views/undo-hint.ts';

const formatReport = async ({ files, dryRun, totals, run }: RunReport): Promise<string[]> => [
  ...(await formatResultTable([SESSION_COLUMN, PROJECT_COLUMN, SIZE_COLUMN, STATUS_COLUMN], files)),
  ...(dryRun || totals.changed === 0 ? [] : ['', formatUndoHint(run)]),
];

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'yes', 'json')
    .description('attach sessions to another project directory')
    .requiredOption('--to <dir>', 'the project directory')
    .action((options: CommonOptions & { readonly to: string }) => {
      if (options.to === '') throw new UsageError('--to requires a directory, but is empty.');
      return cli.runMutating(options, {
        run: (context, request) => runMove(context, { ...request, to: resolve(options.to) }),
        formatReport,
        formatQuestion: ({ totals }) => `Move ${pluralize(totals.changed, 'session')}?`,
      });
    });
}
