import type { Command } from 'commander';
import type { FileResult } from '../../core/base/errors/records.ts';
import { measureUsage } from '../../core/operations/cleanup/usage/measure-usage.ts';
import type { CategoryUsage, HomeUsage } from '../../core/operations/cleanup/usage/types.ts';
import type { Cli } from '../cli.ts';
import { ExitStatus } from '../environment.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { type Column, formatTable } from '../terminal/table.ts';
import { formatBytes } from '../terminal/text.ts';

interface UsageOptions extends CommonOptions {
  readonly measure?: boolean;
}

type Row = Omit<CategoryUsage, 'category' | 'largestParts'> & { readonly category: string };
type SizeKey = 'bytes' | 'freeableBytes' | 'viaTrashBytes' | 'unmeasuredBytes';

const MAX_LARGEST_PARTS = 5;
const UNMEASURED_HINT =
  'Files under NOT MEASURED were not read, so more may be freeable. To measure them: dsh-vacuum usage --measure';

const createSizeColumn = (heading: string, getBytes: (row: Row) => number): Column<Row> => ({
  heading,
  align: 'right',
  formatCell: (row) => (getBytes(row) === 0 ? '-' : formatBytes(getBytes(row))),
});

const COLUMNS: Column<Row>[] = [
  { heading: 'CATEGORY', formatCell: ({ category }) => category },
  createSizeColumn('SIZE', ({ bytes }) => bytes),
  createSizeColumn('FREEABLE NOW', ({ freeableBytes, viaTrashBytes }) => freeableBytes - viaTrashBytes),
  createSizeColumn('VIA TRASH', ({ viaTrashBytes }) => viaTrashBytes),
  createSizeColumn('NOT MEASURED', ({ unmeasuredBytes }) => unmeasuredBytes),
  {
    heading: 'FREE WITH',
    formatCell: ({ command, freeableBytes, unmeasuredBytes }) =>
      freeableBytes + unmeasuredBytes > 0 ? (command ?? '') : '',
  },
];

/** One line of `usage --json`. */
const serializeCategory = (usage: CategoryUsage): object => ({
  category: usage.category,
  bytes: usage.bytes,
  fileCount: usage.fileCount,
  freeableBytes: usage.freeableBytes,
  viaTrashBytes: usage.viaTrashBytes,
  unmeasuredBytes: usage.unmeasuredBytes,
  command: usage.command,
  largestParts: usage.largestParts.map(({ path, bytes }) => ({ path, bytes })),
});

async function formatUsage({ categories }: HomeUsage): Promise<string[]> {
  const sumField = (key: SizeKey | 'fileCount'): number => categories.reduce((sum, row) => sum + row[key], 0);
  const total: Row = {
    category: 'total',
    bytes: sumField('bytes'),
    fileCount: sumField('fileCount'),
    freeableBytes: sumField('freeableBytes'),
    viaTrashBytes: sumField('viaTrashBytes'),
    unmeasuredBytes: sumField('unmeasuredBytes'),
    command: null,
  };
  const parts = categories
    .flatMap(({ category, largestParts }) => largestParts.map((part) => ({ ...part, category })))
    .filter(({ bytes }) => bytes > 0)
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, MAX_LARGEST_PARTS);
  const partColumns: Column<(typeof parts)[number]>[] = [
    { heading: 'LARGEST', align: 'right', formatCell: ({ bytes }) => formatBytes(bytes) },
    { heading: 'CATEGORY', formatCell: ({ category }) => category },
    { heading: 'PATH', formatCell: ({ path }) => path },
  ];
  return [
    ...(await formatTable(COLUMNS, [...categories.toSorted((a, b) => b.bytes - a.bytes), total])),
    ...(parts.length > 0 ? ['', ...(await formatTable(partColumns, parts))] : []),
  ];
}

/** Runs the dry runs of `vacuum` and `clean`. Returns the results of `clean`, or undefined if either stopped. */
async function runPreviews(options: UsageOptions, cli: Cli): Promise<readonly FileResult[] | undefined> {
  const [{ runVacuum }, { runClean }] = await Promise.all([
    import('../../core/operations/vacuum/run-vacuum.ts'),
    import('../../core/operations/cleanup/run-clean.ts'),
  ]);
  const silentOptions = { ...options, json: false };
  const formatReport = (): Promise<string[]> => Promise.resolve([]);
  const scan = await cli.runReadOnly(silentOptions, {
    run: (context, request) => runVacuum(context, { ...request, all: true }),
    formatReport,
  });
  if (scan.outcome !== 'done') return undefined;
  const preview = await cli.runReadOnly(silentOptions, { run: runClean, formatReport });
  return preview.outcome === 'done' ? preview.files : undefined;
}

async function printUsage(options: UsageOptions, cli: Cli): Promise<void> {
  const home = cli.resolveHome(options);
  const cleanPreview = options.measure ? await runPreviews(options, cli) : undefined;
  if (options.measure && !cleanPreview) return;
  const usage = await measureUsage(home, { now: Date.now(), cleanPreview });
  if (options.json) for (const category of usage.categories) cli.printJson(serializeCategory(category));
  else {
    const hasUnmeasured = usage.categories.some(({ unmeasuredBytes }) => unmeasuredBytes > 0);
    cli.print([
      ...(await formatUsage(usage)),
      ...(hasUnmeasured && !options.measure ? ['', UNMEASURED_HINT] : []),
    ]);
  }
  for (const { path, cause } of usage.uncountedPaths)
    cli.warn(
      `${path || home} is not counted, because it ${cause === 'link' ? 'is a link' : 'cannot be read'}.`,
    );
  const isComplete = usage.uncountedPaths.every(({ cause }) => cause === 'link');
  cli.exitStatus = isComplete ? ExitStatus.done : ExitStatus.failed;
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'json')
    .description('show the size of the home by category, and how much of each can be freed')
    .option('--measure', 'read the logs and caches to measure what can be freed (slower)')
    .action((options: UsageOptions) => printUsage(options, cli));
}
