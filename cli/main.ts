import { Command, CommanderError } from 'commander';
import { toFailure, UsageError } from '../core/base/errors/failure.ts';
import { CancelledError } from '../core/base/workers/control.ts';
import manifest from '../package.json' with { type: 'json' };
import { Cli } from './cli.ts';
import { CommandError } from './command-error.ts';
import { type CliEnvironment, ExitStatus } from './environment.ts';
import { EXIT_STATUS_HELP, formatCommandExamples, formatOverviewExamples } from './help.ts';
import { normalizeSharedOptions } from './options.ts';
import { watchWriteErrors } from './output.ts';

interface CommandModule {
  registerCommand(command: Command, cli: Cli): void;
}

type CommandLoader = () => Promise<CommandModule>;

/** By heading in `--help`. Imported on demand, to keep start-up time low. */
const COMMAND_GROUPS: Record<string, Record<string, CommandLoader>> = {
  'Finding and reading:': {
    list: () => import('./commands/list.ts'),
    search: () => import('./commands/search.ts'),
    show: () => import('./commands/show.ts'),
    export: () => import('./commands/export.ts'),
  },
  'Freeing space:': {
    usage: () => import('./commands/usage.ts'),
    scan: () => import('./commands/scan.ts'),
    vacuum: () => import('./commands/vacuum.ts'),
    clean: () => import('./commands/clean.ts'),
    prune: () => import('./commands/prune.ts'),
    delete: () => import('./commands/delete.ts'),
  },
  'Repairing:': {
    doctor: () => import('./commands/doctor.ts'),
    repair: () => import('./commands/repair.ts'),
    quarantine: () => import('./commands/quarantine.ts'),
    move: () => import('./commands/move.ts'),
  },
  'Undoing:': {
    restore: () => import('./commands/restore.ts'),
    kept: () => import('./commands/kept.ts'),
    forget: () => import('./commands/forget.ts'),
    trash: () => import('./commands/trash.ts'),
  },
  'App:': {
    ui: () => import('./commands/ui.ts'),
  },
};

const COMMANDS = new Map(
  Object.entries(COMMAND_GROUPS).flatMap(([heading, loaders]) =>
    Object.entries(loaders).map(([name, loadModule]) => [name, { heading, loadModule }] as const),
  ),
);

/** The shared options that take a value, which may be the name of a command. */
const VALUE_OPTIONS = ['--home', '--session', '--project'];

/** Runs one command line and resolves to its exit status. */
export async function main(argv: readonly string[], environment: CliEnvironment): Promise<number> {
  const cli = new Cli(environment);
  const flushStdout = watchWriteErrors(environment.stdout);
  const exitStatus = await runCommand(argv, cli);
  const writeError = await flushStdout();
  if (!writeError) return exitStatus;
  cli.warn(`The output is incomplete, because stdout could not be written: ${toFailure(writeError).message}`);
  return Math.max(exitStatus, ExitStatus.failed);
}

async function runCommand(argv: readonly string[], cli: Cli): Promise<number> {
  const { environment } = cli;
  const program = new Command(manifest.name)
    .description(manifest.description)
    .version(manifest.version)
    .addHelpText('after', formatOverviewExamples)
    .addHelpText('afterAll', EXIT_STATUS_HELP)
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({
      writeOut: (text) => environment.stdout.write(text),
      writeErr: (text) => environment.stderr.write(text),
    })
    .exitOverride();

  const args = moveCommandToFront(argv);
  const requestedCommands = [...COMMANDS].filter(([name]) => name === args[0]);
  try {
    for (const [name, { heading, loadModule }] of requestedCommands.length > 0
      ? requestedCommands
      : COMMANDS) {
      const command = program.command(name).helpGroup(heading);
      (await loadModule()).registerCommand(command, cli);
      normalizeSharedOptions(command.addHelpText('after', () => formatCommandExamples(name)));
    }
    await program.parseAsync(args, { from: 'user' });
    return cli.exitStatus;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? ExitStatus.done : ExitStatus.usage;
    if (error instanceof CancelledError) return ExitStatus.interrupted;
    const isExpected = error instanceof UsageError || error instanceof CommandError;
    cli.warn(isExpected ? error.message : toFailure(error).message);
    return error instanceof UsageError ? ExitStatus.usage : ExitStatus.failed;
  }
}

/** Rewrites `--home DIR scan` to `scan --home DIR`, because options are registered on the subcommands. */
function moveCommandToFront(argv: readonly string[]): readonly string[] {
  const commandIndex = argv.findIndex(
    (argument, index) => COMMANDS.has(argument) && !VALUE_OPTIONS.includes(argv[index - 1] ?? ''),
  );
  return commandIndex > 0 && argv[0]?.startsWith('-')
    ? [argv[commandIndex] as string, ...argv.toSpliced(commandIndex, 1)]
    : argv;
}
