import { type Command, Option } from 'commander';
import { exportToFile } from '../../core/engine/conversation/export-file.ts';
import { exportLog } from '../../core/engine/conversation/export-log.ts';
import type { ExportFormat } from '../../core/engine/conversation/types.ts';
import { UsageError } from '../../core/base/errors/failure.ts';
import type { Cli } from '../cli.ts';
import { addReadingOptions, type ReadingOptions, readSession } from '../reading/read-session.ts';
import { serializeExportResult } from '../serializers.ts';
import { pluralize } from '../terminal/text.ts';

interface ExportOptions extends ReadingOptions {
  readonly format?: ExportFormat;
  readonly output?: string;
  readonly force?: boolean;
}

export function registerCommand(command: Command, cli: Cli): void {
  addReadingOptions(command)
    .description('write a whole conversation as Markdown or JSON Lines')
    .addOption(
      new Option('--format <format>', 'default: jsonl with --json or a .jsonl file, else md').choices([
        'md',
        'jsonl',
      ]),
    )
    .option('-o, --output <file>', 'write this file instead of stdout')
    .option('--force', 'replace the file if it exists')
    .action((options: ExportOptions) => {
      const { output: file = '-', json, force: overwrite } = options;
      const format = options.format ?? (json || /\.jsonl$/i.test(file) ? 'jsonl' : 'md');
      if (file === '') throw new UsageError('--output needs a file name, but got "".');
      if (json && format === 'md' && file === '-')
        throw new UsageError(
          '--format md with --json needs --output FILE, because --json reserves stdout for JSON.',
        );

      return readSession(cli, options, async (log, write) => {
        if (file === '-') return { damageCount: (await exportLog(log, format, write)).damaged };
        const result = await exportToFile(log, { format, file, overwrite });
        if (json) cli.printJson(serializeExportResult({ sessionId: log.id, file, format }, result));
        const subject = `${result.damaged > 0 ? 'an incomplete export of ' : ''}${pluralize(result.messages, 'message')}`;
        return { damageCount: result.damaged, note: json ? undefined : `Wrote ${subject} to ${file}.` };
      });
    });
}
