import type { Command } from 'commander';
import type { FileResult } from '../../core/base/errors/records.ts';
import { runVacuum } from '../../core/operations/vacuum/run-vacuum.ts';
import type { MutatingOperation, Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { pluralize } from '../terminal/text.ts';
import { formatVacuumReport } from '../views/vacuum.ts';

export interface VacuumOptions extends CommonOptions {
  readonly lossless?: boolean;
  readonly keepOriginal?: boolean;
}

export const createVacuumOperation = ({
  all,
  lossless,
  keepOriginal,
}: VacuumOptions): MutatingOperation<FileResult> => ({
  run: (context, request) => runVacuum(context, { ...request, all, lossless, keepOriginal }),
  formatReport: formatVacuumReport,
  formatQuestion: ({ totals }) => `Vacuum ${pluralize(totals.changed, 'log')}?`,
});

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'all', 'yes', 'lossless', 'keepOriginal', 'json')
    .description('shrink session logs, reversibly')
    .action((options: VacuumOptions) => cli.runMutating(options, createVacuumOperation(options)));
}
