import { type Command, InvalidArgumentError } from 'commander';
import { stringifySafeJson } from '../../core/engine/conversation/escape-controls.ts';
import {
  type SearchResult,
  searchSessions,
} from '../../core/engine/conversation/sessions/search-sessions.ts';
import type { Cli } from '../cli.ts';
import { ExitStatus } from '../environment.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { StdoutError, streamOutput } from '../reading/stdout-writers.ts';
import { resolveSelection } from '../selection.ts';
import { serializeMatches } from '../serializers.ts';
import { pluralize, sanitizeTerminalText } from '../terminal/text.ts';
import { formatSearchResult } from '../views/sessions.ts';

interface SearchOptions extends CommonOptions {
  readonly limit?: number;
}

const DEFAULT_LIMIT = 5;
/** A session's matches are held in memory until the whole session is searched. */
const MAX_LIMIT = 10_000;

function parseLimit(value: string): number {
  if (!/^[1-9]\d*$/.test(value) || Number(value) > MAX_LIMIT)
    throw new InvalidArgumentError(`Expected a whole number from 1 to ${MAX_LIMIT}.`);
  return Number(value);
}

function formatResult(result: SearchResult, { json, quiet }: SearchOptions): string[] {
  if (json) return serializeMatches(result).map(stringifySafeJson);
  return quiet ? [sanitizeTerminalText(result.session.id)] : formatSearchResult(result);
}

async function printMatches(query: string, options: SearchOptions, cli: Cli): Promise<void> {
  const { json, quiet, limit: maxMatches = json ? MAX_LIMIT : DEFAULT_LIMIT } = options;
  let sessionCount = 0;
  let messageCount = 0;
  await streamOutput(cli.environment.stdout, (write) =>
    cli.readHome(options, async (context) => {
      const results = searchSessions(context, {
        ...(await resolveSelection(context, options, 'home')),
        query,
        maxMatches,
        onInaccessible: (entry) => cli.reportInaccessibleEntry(entry),
      });
      for await (const result of results) {
        const { path, error } = result.session;
        if (error !== undefined) {
          cli.warn(`${path} was not searched: ${error}`);
          cli.exitStatus = ExitStatus.failed;
          continue;
        }
        sessionCount++;
        messageCount += result.matchCount;
        cli.progress.clear();
        await write(`${formatResult(result, options).join('\n')}\n`);
      }
    }),
  );
  if (json || quiet) return;
  if (sessionCount === 0) cli.warn('No message contains the text.');
  else cli.print([`Total: ${pluralize(messageCount, 'message')} in ${pluralize(sessionCount, 'session')}.`]);
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'json')
    .description('find the sessions and messages that contain a text')
    .argument('<text>', 'matched literally, ignoring case; quote it if it has spaces')
    .option(
      '--limit <count>',
      `messages to print per session (default: ${DEFAULT_LIMIT}; with --json, ${MAX_LIMIT})`,
      parseLimit,
    )
    .addHelpText('after', '\nWith --quiet, prints only the session ids.')
    .action(async (query: string, options: SearchOptions) => {
      try {
        await printMatches(query, options, cli);
      } catch (error) {
        if (!(error instanceof StdoutError)) throw error;
      }
    });
}
