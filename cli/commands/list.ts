import type { Command } from 'commander';
import { listSessions } from '../../core/engine/conversation/sessions/list-sessions.ts';
import type { Cli } from '../cli.ts';
import { addOptions, type CommonOptions } from '../options.ts';
import { NO_MATCH_MESSAGE } from '../selection.ts';
import { getSessionFilter } from '../selectors.ts';
import { serializeSession } from '../serializers.ts';
import { sanitizeTerminalText } from '../terminal/text.ts';
import { formatSessionList } from '../views/sessions.ts';

async function printSessions(options: CommonOptions, cli: Cli): Promise<void> {
  const filter = getSessionFilter(options);
  const { sessions, inaccessibleEntries } = await cli.readHome(options, (context) =>
    listSessions(context, { sessions: options.session, filter }),
  );
  if (options.json) cli.printJsonLines(sessions.map(serializeSession));
  else if (options.quiet) cli.print(sessions.map(({ id }) => sanitizeTerminalText(id)));
  else if (sessions.length > 0) cli.print(await formatSessionList(sessions));
  else if (filter) cli.print([NO_MATCH_MESSAGE]);
  else cli.print([`No session logs in ${sanitizeTerminalText(cli.resolveHome(options))}.`]);
  for (const entry of inaccessibleEntries) cli.reportInaccessibleEntry(entry);
}

export function registerCommand(command: Command, cli: Cli): void {
  addOptions(command, 'home', 'session', 'json')
    .description('list sessions with their title, project, origin, last use and size')
    .addHelpText('after', '\nWith --quiet, prints only the ids.')
    .action((options: CommonOptions) => printSessions(options, cli));
}
