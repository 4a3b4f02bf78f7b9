import type { Command } from 'commander';
import type { Cli } from '../cli.ts';
import { addOptions } from '../options.ts';
import { createVacuumOperation, type VacuumOptions } from './vacuum.ts';

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'all', 'lossless', 'keepOriginal', 'json')
    .description('show what a vacuum would save; changes no log')
    .action(async (options: VacuumOptions) => {
      await cli.runReadOnly(options, createVacuumOperation(options));
    });
}
