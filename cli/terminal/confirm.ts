import type { CliEnvironment } from '../environment.ts';

/** Resolves to true only for "y" or "yes". Ctrl-C and end of input resolve to false. */
export async function askConfirmation(
  question: string,
  { stdin, stdout, signal }: CliEnvironment,
): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  const readline = createInterface({ input: stdin, output: stdout, signal });
  const answer = await new Promise<string>((resolve) => {
    readline.once('close', () => resolve(''));
    readline.question(`${question} [y/N] `, resolve);
  });
  readline.close();
  return /^y(es)?$/i.test(answer.trim());
}
