import type { Command } from 'commander';
import { runForget } from '../../core/operations/cleanup/run-forget.ts';
import { UsageError } from '../../core/base/errors/failure.ts';
import type { RunReport } from '../../core/base/errors/records.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions, hasSelection } from '../options.ts';
import { formatTable } from '../terminal/table.ts';
import { pluralize, formatBytes } from '../terminal/text.ts';
import { SESSION_COLUMN, SIZE_COLUMN, STATUS_COLUMN } from '../views/columns.ts';

interface ForgetOptions extends CommonOptions {
  readonly originals?: boolean;
  readonly force?: boolean;
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'all', 'yes', 'json')
    .description('permanently delete undo records and kept originals')
    .option('--originals', 'delete only the kept originals; vacuums since the last repair stay restorable')
    .option('--force', 'also delete a file that may be the only copy of some turns')
    .action((options: ForgetOptions) => {
      if (!options.all && !hasSelection(options))
        throw new UsageError('forget requires --session ID, a selector or --all.');
      const what = options.originals ? 'originals' : 'everything';
      const consequence = `Without these files, ${options.originals ? 'repairs' : 'vacuums and repairs'} of these logs cannot be undone.`;
      const formatReport = async ({ files, totals, dryRun }: RunReport): Promise<string[]> => {
        if (files.length === 0) return ['Nothing to forget.'];
        const total = `Total: ${formatBytes(totals.savedBytes)} ${dryRun ? 'would be' : 'was'} deleted. ${consequence}`;
        return [...(await formatTable([SESSION_COLUMN, SIZE_COLUMN, STATUS_COLUMN], files)), '', total];
      };
      return cli.runMutating(options, {
        run: (context, request) => runForget(context, { ...request, what, force: options.force }),
        formatReport,
        formatQuestion: ({ totals }) =>
          `Permanently delete the backups of ${pluralize(totals.changed, 'log')}?`,
      });
    });
}
