import type { Command } from 'commander';
import { evictDeletedSessions } from '../../core/store/catalog/evict-deleted.ts';
import { assertHome } from '../../core/dsh/home/directory-checks.ts';
import type { QuarantineEntry } from '../../core/transaction/quarantine/entry.ts';
import { listQuarantineEntries } from '../../core/transaction/quarantine/list.ts';
import { runQuarantine } from '../../core/operations/repair/run-quarantine.ts';
import { UsageError } from '../../core/base/errors/failure.ts';
import type { RunReport } from '../../core/base/errors/records.ts';
import type { Cli } from '../cli.ts';
import { createEmptyOperation } from '../empty-operation.ts';
import { addOptions, type CommonOptions, hasSelection } from '../options.ts';
import { serializeQuarantineEntry } from '../serializers.ts';
import { type Column, formatTable } from '../terminal/table.ts';
import { pluralize, formatBytes } from '../terminal/text.ts';
import { PROJECT_COLUMN, SESSION_COLUMN, SIZE_COLUMN, STATUS_COLUMN } from '../views/columns.ts';
import { formatUndoHint } from '../views/undo-hint.ts';

const RESTORE_HINT = 'To restore an entry: dsh-vacuum restore --operation KEY';

const COLUMNS: Column<QuarantineEntry>[] = [
  SESSION_COLUMN,
  { heading: 'MOVED', formatCell: ({ movedAt }) => new Date(movedAt).toISOString().slice(0, 10) },
  { heading: 'REASON', formatCell: ({ why }) => why },
  { heading: 'SIZE', align: 'right', formatCell: ({ bytes }) => formatBytes(bytes) },
  { heading: 'KEY', formatCell: ({ key }) => key },
  { heading: 'ORIGINAL PATH', formatCell: ({ path }) => path },
  { heading: 'CURRENT PATH', formatCell: ({ location }) => location },
];

async function printEntries(options: CommonOptions, cli: Cli): Promise<void> {
  const home = cli.resolveHome(options);
  await assertHome(home);
  await evictDeletedSessions(home);
  const entries = (await listQuarantineEntries(home)).filter(({ isQuarantined }) => isQuarantined);
  if (options.json) for (const entry of entries) cli.printJson(serializeQuarantineEntry(entry));
  else
    cli.print(
      entries.length > 0
        ? [...(await formatTable(COLUMNS, entries)), '', RESTORE_HINT]
        : ['The quarantine is empty.'],
    );
}

const formatReport = async ({ files, dryRun, totals, run }: RunReport): Promise<string[]> => [
  ...(await formatTable([SESSION_COLUMN, PROJECT_COLUMN, SIZE_COLUMN, STATUS_COLUMN], files)),
  ...(dryRun || totals.changed === 0 ? [] : ['', formatUndoHint(run)]),
];

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'yes', 'json')
    .description('list the quarantine; with --session, move that session or stray file into it')
    .option('--empty', 'permanently delete the entries; with --session, only those of that session')
    .action((options: CommonOptions & { readonly empty?: boolean }) => {
      if (options.empty) return cli.runMutating(options, createEmptyOperation('quarantine'));
      if (!hasSelection(options) && options.yes) {
        throw new UsageError(
          'quarantine --yes requires --session ID. To quarantine every unrepairable log, run "dsh-vacuum repair".',
        );
      }
      if (!hasSelection(options)) return printEntries(options, cli);
      return cli.runMutating(options, {
        run: runQuarantine,
        formatReport,
        formatQuestion: ({ totals }) => `Move ${pluralize(totals.changed, 'item')} to the quarantine?`,
      });
    });
}
