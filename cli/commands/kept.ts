import type { Command } from 'commander';
import { evictDeletedSessions } from '../../core/store/catalog/evict-deleted.ts';
import { assertHome } from '../../core/dsh/home/directory-checks.ts';
import { selectItems } from '../../core/dsh/home/select.ts';
import { type BackupSummary, listBackups } from '../../core/store/history/backups.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { serializeBackup } from '../serializers.ts';
import { type Column, formatTable } from '../terminal/table.ts';
import { formatBytes } from '../terminal/text.ts';
import { SESSION_COLUMN } from '../views/columns.ts';

type SizeKey = 'savedBytes' | 'recordBytes' | 'originalBytes' | 'parityBytes' | 'pluginOriginalBytes';

const createSizeColumn = (heading: string, key: SizeKey): Column<BackupSummary> => ({
  heading,
  align: 'right',
  formatCell: (backup) => (backup[key] === 0 ? '-' : formatBytes(backup[key])),
});

const COLUMNS: Column<BackupSummary>[] = [
  SESSION_COLUMN,
  createSizeColumn('SAVED', 'savedBytes'),
  createSizeColumn('UNDO RECORDS', 'recordBytes'),
  createSizeColumn('ORIGINALS', 'originalBytes'),
  createSizeColumn('PARITY', 'parityBytes'),
  createSizeColumn('PLUGIN .ORIG', 'pluginOriginalBytes'),
  {
    heading: 'CAN BE UNDONE',
    formatCell: ({ logExists, operations }) =>
      logExists
        ? operations
            .map(
              ({ id, operation, at, run }) => `${operation} ${at.slice(0, 10)} (operation ${id}, run ${run})`,
            )
            .join(', ')
        : 'nothing: the log no longer exists',
  },
];

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'json')
    .description('list the stored undo records and originals, with their sizes')
    .action(async (options: CommonOptions) => {
      const home = cli.resolveHome(options);
      await assertHome(home);
      await evictDeletedSessions(home);
      const backups = selectItems(await listBackups(home), await cli.resolveSelection(options));
      if (options.json) for (const backup of backups) cli.printJson(serializeBackup(backup));
      else
        cli.print(
          backups.length > 0
            ? await formatTable(COLUMNS, backups)
            : ['There are no undo records or originals.'],
        );
    });
}
