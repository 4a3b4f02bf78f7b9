import type { Command } from 'commander';
import { UsageError } from '../../core/base/errors/failure.ts';
import { assertHome } from '../../core/dsh/home/directory-checks.ts';
import { selectItems } from '../../core/dsh/home/select.ts';
import { getSettingsDirectory } from '../../core/store/settings/locations.ts';
import { openSettingsStore } from '../../core/store/settings/store.ts';
import { listTrashWithExpiry } from '../../core/transaction/trash/expiry.ts';
import type { Cli } from '../cli.ts';
import { createEmptyOperation } from '../empty-operation.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { type Column, formatTable } from '../terminal/table.ts';
import { formatBytes, formatDate, pluralize } from '../terminal/text.ts';
import { SESSION_COLUMN } from '../views/columns.ts';

type ListedEntry = Awaited<ReturnType<typeof listTrashWithExpiry>>[number];

const COLUMNS: Column<ListedEntry>[] = [
  SESSION_COLUMN,
  { heading: 'MOVED', formatCell: ({ movedAt }) => formatDate(movedAt) },
  { heading: 'KEPT UNTIL', formatCell: ({ expiresAt }) => formatDate(expiresAt) },
  { heading: 'REASON', formatCell: ({ why }) => why },
  { heading: 'SIZE', align: 'right', formatCell: ({ bytes }) => formatBytes(bytes) },
  { heading: 'KEY', formatCell: ({ key }) => key },
  { heading: 'ORIGINAL PATH', formatCell: ({ path }) => path },
];

/** One line of `trash --json`. Every key is spelled out, so that an internal field cannot change the output. */
const serializeEntry = (entry: ListedEntry): object => ({
  key: entry.key,
  id: entry.id,
  kind: entry.kind,
  path: entry.path,
  location: entry.files[0].location,
  why: entry.why,
  movedAt: entry.movedAt,
  expiresAt: entry.expiresAt,
  run: entry.run,
  bytes: entry.bytes,
});

async function printEntries(options: CommonOptions, cli: Cli): Promise<void> {
  const home = cli.resolveHome(options);
  await assertHome(home);
  const { settings } = await openSettingsStore({
    directory: getSettingsDirectory(cli.environment.env),
  }).read();
  const entries = selectItems(
    await listTrashWithExpiry({ home, settings, now: Date.now }),
    await cli.resolveSelection(options, 'stored'),
  );
  if (options.json) return entries.forEach((entry) => cli.printJson(serializeEntry(entry)));
  if (entries.length === 0) return cli.print(['The trash is empty.']);
  const totalBytes = entries.reduce((sum, { bytes }) => sum + bytes, 0);
  cli.print([
    ...(await formatTable(COLUMNS, entries)),
    '',
    `Total: ${pluralize(entries.length, 'item')}; ${formatBytes(totalBytes)} is freed when the trash is emptied.`,
    'To restore an entry: dsh-vacuum restore --operation KEY',
  ]);
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'yes', 'json')
    .description('list the trash, or empty it')
    .option('--empty', 'permanently delete the entries')
    .action((options: CommonOptions & { readonly empty?: boolean }) => {
      if (options.empty) return cli.runMutating(options, createEmptyOperation('trash'));
      if (options.yes) throw new UsageError('trash --yes requires --empty.');
      return printEntries(options, cli);
    });
}
