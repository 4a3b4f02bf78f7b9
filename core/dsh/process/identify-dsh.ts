import type { ProcessInfo } from './process-list.ts';

export type DshLabel = 'DSH' | 'DSH launcher' | 'DeepSeek Harness desktop' | 'DSH Desktop' | 'DSH Python SDK';

type Patterns = readonly (readonly [RegExp, DshLabel])[];

/** A pre-filter: every DSH command line matches this, so nearly all processes skip tokenisation. */
const DSH_HINT = /dsh|harness|bin\.[jt]s/i;

// Every pattern below sees lower-case text with `/` for `\`.
const PROGRAMS: Patterns = [
  [/^deepseek[ -]harness( helper.*)?$/, 'DeepSeek Harness desktop'],
  [/^dsh[ -]desktop( helper.*)?$/, 'DSH Desktop'],
  [/^(deepseek-harness-sdk-runtime|dsh-jsonrpc-agent-pkg)-/, 'DSH Python SDK'],
];

/** Scripts whose path alone says that they are DSH. */
const PACKAGED_SCRIPTS: Patterns = [
  [/@deepseek-ai\/dsh\/lib\/bin(\.js)?$/, 'DSH'],
  [/@deepseek-ai\/dsh-desktop-host\/lib\/(index|cli)\.js$/, 'DeepSeek Harness desktop'],
  [/(^|\/)harness-node-entry\.mjs$/, 'DSH Desktop'],
];

const SCRIPTS: Patterns = [
  ...PACKAGED_SCRIPTS,
  [/(^|\/)dsh$/, 'DSH'],
  [/(^|\/)apps\/cli\/(src\/bin\.ts|lib\/bin\.js)$/, 'DSH'],
];

const RUNTIME = /^(node(js)?[-\d.]*|bun|electron)$/;
const SCRIPT_FILE = /\.[cm]?[jt]s$/;
const INSTALLED_COMMAND = /\/\.?bin\/[^/]+$/;
/** DSH started from inside its own directory. */
const RELATIVE_ENTRY = /^(\.\/)?((lib|src)\/)?bin\.[jt]s$/;
const MODULE_FLAG = /^(-r|--require|--import|--(experimental-)?loader)(=|$)/;
const DSH_ARGUMENT = /^(web$|--profile(=|$))/;
const TEXT_TOOL =
  /^([efr]?grep|rg|ag|findstr|cat|head|tail|less|more|diff|[gn]?vim?|nano|emacs|code|notepad)$/;

const RUNNER = /^(npx|pnpx|bunx)(-cli)?(\.c?js)?$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)(-cli)?(\.[cm]?js)?$/;
const RUN_COMMAND = /^(exec|x|dlx)$/;
const DSH_PACKAGE = /^(--package=)?@deepseek-ai\/dsh(@.*)?$/;

/** The script comes early. What follows may be megabytes of prompt, or of file names. */
const MAX_TOKENS = 256;
const MAX_PATH_TOKENS = 32;

interface Invocation {
  /** The file name, without `.exe`. */
  readonly program: string;
  readonly args: readonly string[];
  /** The tokens were split at every space, so one path may span several. */
  readonly splitAtSpaces: boolean;
}

/** Returns the kind of DSH that a process is, if any. Only the program and its script count, not other arguments. */
export function identifyDsh({ command }: ProcessInfo): DshLabel | undefined {
  if (!DSH_HINT.test(String(command))) return undefined;
  for (const invocation of parseInvocations(command)) {
    const label =
      matchLabel(PROGRAMS, invocation.program) ?? identifyLauncher(invocation) ?? identifyScript(invocation);
    if (label) return label;
  }
  return undefined;
}

/** True for a JavaScript runtime whose arguments the system hides. */
export function mightBeDsh({ command, argumentsHidden }: ProcessInfo): boolean {
  return argumentsHidden === true && parseInvocations(command).some(({ program }) => RUNTIME.test(program));
}

function parseInvocations(command: ProcessInfo['command']): Invocation[] {
  if (typeof command !== 'string') {
    const [program = '', ...args] = command.slice(0, MAX_TOKENS).map(normalizeToken);
    return [{ program: getProgramName(program), args, splitAtSpaces: false }];
  }
  const tokens = command.trim().split(/\s+/, MAX_TOKENS).map(normalizeToken);
  return listProgramCandidates(tokens).map((path) => ({
    program: getProgramName(path.join(' ')),
    args: tokens.slice(path.length),
    splitAtSpaces: true,
  }));
}

/** A joined line does not say where the program's path ends, so this gives the tokens of each path it may be. */
function listProgramCandidates(tokens: readonly string[]): string[][] {
  if (!tokens[0]?.includes('/')) {
    // Without a directory, only the desktops' names have a space.
    return [tokens.slice(0, matchLabel(PROGRAMS, tokens.slice(0, 2).join(' ')) ? 2 : 1)];
  }

  const paths: string[][] = [];
  let isPastCommand = false;
  for (const [index, token] of tokens.slice(0, MAX_PATH_TOKENS).entries()) {
    if (index > 0 && /^(\/|--)/.test(token)) break;
    // What follows `/usr/bin/less` is an argument, unless Node lives in a directory such as `~/bin/my tools`.
    if (!isPastCommand || RUNTIME.test(getProgramName(token))) paths.push(tokens.slice(0, index + 1));
    isPastCommand ||= INSTALLED_COMMAND.test(token);
  }
  return paths;
}

function identifyScript(invocation: Invocation): DshLabel | undefined {
  const { program, args, splitAtSpaces } = invocation;
  if (TEXT_TOOL.test(program)) return undefined;
  const isRuntime = RUNTIME.test(program);
  const scriptIndex = findScriptIndex(invocation);
  const hasNodeFlag = args.includes('--expose-internals');

  for (const [index, token] of args.entries()) {
    if (token.startsWith('--')) continue;
    const hasDshArguments = DSH_ARGUMENT.test(args[index + 1] ?? '');
    // In a joined line, what looked like the script may have been part of a directory's name.
    if (index > scriptIndex && !(splitAtSpaces && hasDshArguments)) continue;
    if (isRuntime && hasDshArguments && RELATIVE_ENTRY.test(token)) return 'DSH';
    // Any Electron app can act as Node, under its own name. An editor opens such a file without DSH's arguments.
    const actsAsNode = hasDshArguments || hasNodeFlag;
    const label = matchLabel(isRuntime ? SCRIPTS : actsAsNode ? PACKAGED_SCRIPTS : [], token);
    if (label) return label;
  }
  return undefined;
}

/** The last argument that can be the script. Node's flags change by release, so any of them may take a value. */
function findScriptIndex({ args, splitAtSpaces }: Invocation): number {
  let expectsModule = false;
  for (const [index, token] of args.entries()) {
    if (token.startsWith('-')) {
      expectsModule =
        MODULE_FLAG.test(token) && !(token.includes('=') && (!splitAtSpaces || SCRIPT_FILE.test(token)));
      continue;
    }
    const looksLikeScript = SCRIPT_FILE.test(token) || INSTALLED_COMMAND.test(token);
    const mayBeValue = splitAtSpaces || /^(-[^=]*|run)$/.test(args[index - 1] ?? '') || token === 'run';
    if (looksLikeScript ? !expectsModule : !mayBeValue) return index;
    if (looksLikeScript || !splitAtSpaces) expectsModule = false;
  }
  return args.length;
}

/** `npx` and similar runners may download for minutes before the DSH process starts. */
function identifyLauncher(invocation: Invocation): DshLabel | undefined {
  const { program, args } = invocation;
  const packageIndex = args.findIndex((token) => DSH_PACKAGE.test(token));
  if (packageIndex < 0) return undefined;
  const script = RUNTIME.test(program) ? getProgramName(args[findScriptIndex(invocation)] ?? '') : '';
  const hasRunCommand = args.slice(0, packageIndex + 2).some((token) => RUN_COMMAND.test(token));
  const isLauncher = [program, script].some(
    (tool) => RUNNER.test(tool) || (hasRunCommand && PACKAGE_MANAGER.test(tool)),
  );
  return isLauncher ? 'DSH launcher' : undefined;
}

function matchLabel(patterns: Patterns, text: string): DshLabel | undefined {
  return patterns.find(([pattern]) => pattern.test(text))?.[1];
}

function normalizeToken(text: string): string {
  return text.toLowerCase().replace(/[\\/]+/g, '/');
}

function getProgramName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1).replace(/\.exe$/, '');
}
