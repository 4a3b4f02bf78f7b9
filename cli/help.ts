/** The text that `--help` prints after the commands or options. */

/** By command. The first example of each command in `OVERVIEW_COMMANDS` is also in the program's help. */
const EXAMPLES: Readonly<Record<string, readonly [args: string, comment: string][]>> = {
  list: [
    ['--project . --older-than 30d', "this project's old sessions"],
    ['--origin subagent --larger-than 10MB', 'large subagent sessions'],
  ],
  search: [
    ['"connection refused"', 'messages that contain the text'],
    ['TODO --project . --quiet', 'only the session ids'],
  ],
  show: [['4119c8', "a session's last messages"]],
  export: [['4119c8 -o chat.md', 'a whole conversation as Markdown']],
  usage: [['', 'where the bytes are']],
  scan: [['--larger-than 10MB', 'the saving on large sessions']],
  vacuum: [
    ['', 'preview, then ask'],
    ['--yes --quiet', 'for cron: silent if there is nothing to do'],
  ],
  clean: [['--all --dry-run', 'what every cleanup task would remove']],
  prune: [['--older-than 90d', 'superseded logs of old sessions']],
  delete: [
    ['--blank --older-than 2w', 'move unused sessions to the trash'],
    ['4119c8 --yes', 'one session and its subagents'],
  ],
  doctor: [['--project .', "check this project's sessions"]],
  repair: [['4119c8', 'preview the repair of one session, then ask']],
  quarantine: [['4119c8', 'take a session out of DSH']],
  move: [['--project ~/old --to ~/new', 'after renaming a project']],
  restore: [
    ['4119c8', "undo a session's last change"],
    ['--run 3f9a1c07b2de', 'undo one run'],
  ],
  kept: [['4119c8', 'what can be undone in one session']],
  forget: [['--all --originals', 'delete the kept originals']],
  trash: [['--empty', 'preview, then ask']],
};

const OVERVIEW_COMMANDS = ['usage', 'vacuum', 'clean', 'list', 'search', 'delete', 'restore'];

export const EXIT_STATUS_HELP = `
Exit status:
  0    success, including logs skipped for a stated reason
  1    a log was unreadable or failed, doctor found damage, or stdout could not be written
  2    invalid usage
  3    something was left undone because DSH is running
  130  interrupted; no log is left partly written`;

const listExamples = (name: string): [string, string][] =>
  (EXAMPLES[name] ?? []).map(([args, comment]) => [`dsh-vacuum ${name} ${args}`, comment]);

function formatExamples(examples: readonly [string, string][]): string {
  if (examples.length === 0) return '';
  const width = Math.max(...examples.map(([line]) => line.length));
  const lines = examples.map(([line, comment]) => `  ${line.padEnd(width)}  # ${comment}`);
  return ['', 'Examples:', ...lines].join('\n');
}

export const formatCommandExamples = (name: string): string => formatExamples(listExamples(name));

export const formatOverviewExamples = (): string =>
  formatExamples(OVERVIEW_COMMANDS.flatMap((name) => listExamples(name).slice(0, 1)));
