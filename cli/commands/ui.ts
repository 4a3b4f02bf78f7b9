import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { limitHeapGrowth } from '../../core/app/service/limit-heap-growth.ts';
import { getErrorMessage } from '../../core/base/errors/system-errors.ts';
import { assertHome } from '../../core/dsh/home/directory-checks.ts';
import type { Cli } from '../cli.ts';
import type { CommonOptions } from '../options.ts';

interface UiOptions extends CommonOptions {
  readonly open: boolean;
  readonly port?: number;
}

export function registerCommand(command: Command, cli: Cli): void {
  command
    .description('serve the review window to a browser, and run the schedule, until Ctrl-C')
    .option('--home <dir>', 'use only this DSH home (default: the homes in the settings)')
    .option('--port <number>', 'the port on 127.0.0.1 (default: a free one)', parsePort)
    .option('--no-open', 'do not open a browser')
    .action((options: UiOptions) => serveUi(options, cli));
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Expected a port number from 0 to 65535.');
}

async function serveUi(options: UiOptions, cli: Cli): Promise<void> {
  const { env, listProcesses, signal } = cli.environment;
  const home = options.home === undefined ? undefined : cli.resolveHome(options);
  if (home !== undefined) await assertHome(home);
  const { startUi } = await import('../ui/start-ui.ts');
  limitHeapGrowth();
  const ui = await startUi({
    home,
    port: options.port,
    env,
    listProcesses,
  });
  cli.print([ui.url]);
  cli.warn('Do not share this URL: it gives access to your sessions. Press Ctrl-C to stop.');
  if (options.open) await openBrowser(ui.createSingleUseUrl(), cli);
  if (!signal.aborted) await once(signal, 'abort');
  await ui.close();
}

async function openBrowser(url: string, cli: Cli): Promise<void> {
  try {
    await (await import('open')).default(url);
  } catch (error) {
    cli.warn(`No browser could be started (${getErrorMessage(error)}). Open the URL manually.`);
  }
}
