import { PassThrough } from 'node:stream';
import type { CliEnvironment } from '../../cli/environment.ts';
import { main } from '../../cli/main.ts';
import { createTempDirectory } from '../support/homes.ts';

interface Options extends Partial<CliEnvironment> {
  /** If set, stdin and stdout are TTYs and this text is the input. */
  typed?: string;
}

/** Runs the CLI in this process, with an empty process list. */
export async function runCliInProcess(argv: string[], { typed, env, ...overrides }: Options = {}) {
  const terminal = { isTTY: typed !== undefined };
  const [stdin, stdout, stderr] = [terminal, terminal, {}].map((extra) =>
    Object.assign(new PassThrough(), extra),
  );
  const output = { stdout: '', stderr: '' };
  stdout!.on('data', (chunk) => (output.stdout += chunk));
  stderr!.on('data', (chunk) => (output.stderr += chunk));
  stdin!.end(typed);
  const status = await main(argv, {
    stdin: stdin!,
    stdout: stdout!,
    stderr: stderr!,
    env: { DSH_VACUUM_CONFIG_DIR: createTempDirectory(), ...env },
    listProcesses: async () => [],
    signal: new AbortController().signal,
    ...overrides,
  });
  return { status, ...output };
}
