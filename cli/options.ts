import { type Command, Option } from 'commander';
import { createSelectorOptions, getSessionFilter, type SelectorOptions } from './selectors.ts';

export interface CommonOptions extends SelectorOptions {
  readonly home?: string;
  /** Includes the positional ids. */
  readonly session?: string[];
  readonly all?: boolean;
  /** False with `--dry-run`. */
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly wait?: boolean;
  readonly json?: boolean;
  readonly quiet?: boolean;
}

/** Each name stands for a group of options that belong together. */
const OPTIONS = {
  home: () => [new Option('--home <dir>', 'the DSH home (default: $DSH_HOME, else ~/.dsh)')],
  session: () =>
    [
      new Option('--session <id>', 'a session id or unique id prefix; repeatable').argParser(
        (id, previousIds: string[] = []) => [...previousIds, id],
      ),
      ...createSelectorOptions(),
    ].map((option) => option.helpGroup('Selecting sessions:')),
  all: () => [
    new Option(
      '--all',
      'select every session, ignoring thresholds and the per-run limit (safety checks still apply)',
    ),
  ],
  yes: () => [
    new Option('-y, --yes', 'apply the changes (default: prompt on a terminal, otherwise do a dry run)'),
    new Option('-n, --dry-run', 'only show the changes, without a prompt; overrides --yes'),
    new Option('--wait', 'wait for DSH to exit before changing anything'),
  ],
  json: () => [
    new Option('--json', 'JSON Lines on stdout; progress and messages on stderr'),
    new Option('-q, --quiet', 'no progress or hints, and no report of a run with nothing to do'),
  ],
  lossless: () => [new Option('--lossless', 'only merge zstd frames; do not merge fragments')],
  keepOriginal: () => [
    new Option('--keep-original', 'also keep each original file (default: the keepOriginal setting)'),
  ],
};

/** Adds options that several commands share. */
export function addOptions(command: Command, ...names: (keyof typeof OPTIONS)[]): Command {
  for (const option of names.flatMap((name) => OPTIONS[name]())) command.addOption(option);
  return command;
}

/** Whether the user named sessions or gave a selector. */
export const hasSelection = (options: CommonOptions): boolean =>
  Boolean(options.session?.length) || getSessionFilter(options) !== undefined;

/**
 * Call after a command is defined. If it has `--session` and no arguments of its own, it then accepts session
 * ids as arguments. Its action receives them in `options.session`.
 */
export function normalizeSharedOptions(command: Command): void {
  const acceptsIds =
    command.registeredArguments.length === 0 && command.options.some(({ long }) => long === '--session');
  if (acceptsIds) command.allowExcessArguments().usage('[options] [session...]');
  command.hook('preAction', () => {
    const { session = [], dryRun } = command.opts<CommonOptions>();
    if (acceptsIds && command.args.length > 0)
      command.setOptionValue('session', [...command.args, ...session]);
    if (dryRun) command.setOptionValue('yes', false);
  });
}
