import { type Command, InvalidArgumentError } from 'commander';
import { formatJsonLine } from '../../core/engine/conversation/export-formats.ts';
import { readSessionMarks } from '../../core/engine/conversation/header-fields.ts';
import { indexSpans } from '../../core/engine/conversation/frame-index.ts';
import { readLastMessages } from '../../core/engine/conversation/last-messages.ts';
import { DEFAULT_PAGE_MESSAGES } from '../../core/engine/conversation/page.ts';
import type { PagedMessage } from '../../core/engine/conversation/types.ts';
import type { Cli } from '../cli.ts';
import { addReadingOptions, type ReadingOptions, readSession } from '../reading/read-session.ts';
import { formatMessage, formatSessionMarks } from '../views/message.ts';

interface ShowOptions extends ReadingOptions {
  readonly limit: number;
  readonly before?: string;
  readonly full?: boolean;
}

function parseLimit(value: string): number {
  if (!/^[1-9]\d{0,14}$/.test(value))
    throw new InvalidArgumentError('Expected a whole number of at least 1.');
  return Number(value);
}

export function registerCommand(command: Command, cli: Cli): void {
  addReadingOptions(command)
    .description("print a session's last messages")
    .option('--limit <count>', 'the number of messages to print', parseLimit, DEFAULT_PAGE_MESSAGES)
    .option('--before <cursor>', 'print the messages before this cursor')
    .option('--full', 'do not collapse reasoning, tool calls, tool results and context')
    .action((options: ShowOptions) =>
      readSession(cli, options, async (log, write) => {
        const indexedLog = await indexSpans(log);
        const marks = await readSessionMarks(indexedLog);
        const formatOutput = (message: PagedMessage): string =>
          options.json ? formatJsonLine(message, marks) : formatMessage(message, options);
        const { messages, hasEarlier } = readLastMessages(indexedLog, options.limit, options.before);
        if (!options.json) await write(formatSessionMarks(marks));
        let firstCursor: string | undefined;
        let damageCount = 0;
        for (const message of messages) {
          firstCursor ??= message.cursor;
          if (message.kind === 'damage') damageCount++;
          await write(formatOutput(message));
        }
        if (firstCursor === undefined)
          return { damageCount, note: `There are no ${options.before ? 'earlier ' : ''}messages.` };
        return {
          damageCount,
          note: hasEarlier ? `For earlier messages, add --before ${firstCursor}` : undefined,
        };
      }),
    );
}
