/** `npm run bench`: runs the benchmarks in tools/bench/, each a file whose default export fills a table. */
import { execSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { basename, join } from 'node:path';
import { Argument, program } from 'commander';
import { installOracles, LOADERS } from '../test/oracles/install.ts';
import { useTemporaryDirectory } from '../test/support/temporary-directory.ts';
import { Bench } from './bench/support/bench.ts';

const PARTS = globSync(join(import.meta.dirname, 'bench/*.ts'))
  .map((file) => basename(file, '.ts'))
  .sort();

function formatMarkdownTable(rows: Bench['rows']) {
  const headings = [...new Set(rows.flatMap(Object.keys))];
  const cells = [headings, ...rows.map((row) => headings.map((heading) => String(row[heading] ?? '')))];
  const widths = headings.map((_, column) => Math.max(...cells.map((line) => line[column]!.length)));
  return cells
    .toSpliced(
      1,
      0,
      widths.map((width) => '-'.repeat(width)),
    )
    .map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column]!)).join(' | ')} |`)
    .join('\n');
}

program
  .name('npm run bench --')
  .addArgument(new Argument('[parts...]', 'default: all').choices(PARTS))
  .option('--seed <numbers...>', 'seeds of the generated logs', ['1'])
  .option('--input <names...>', 'only these inputs, such as cold-open or "500 sessions"')
  .option('--scale <factor>', 'shrink or grow every input; targets are stated for 1', Number, 1)
  .option('--runs <count>', 'runs of each measurement; the median is shown', Number, 3)
  .parse();
const { seed: seeds, input: inputs, scale, runs } = program.opts();

installOracles(LOADERS);
if (!process.env.BUILT_CLI) execSync('npm run --silent build', { stdio: 'inherit' });
process.on('exit', useTemporaryDirectory());

const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(
  `${cpus()[0]?.model}, ${availableParallelism()} cores, ${memory}, ${process.platform}, Node ${process.version}`,
);
for (const seed of seeds.map(Number)) {
  for (const part of program.args.length > 0 ? program.args : PARTS) {
    const bench = new Bench({ seed, scale, runs, inputs });
    console.log(`\n## ${part} (seed ${seed}, scale ${scale})\n`);
    await (await import(`./bench/${part}.ts`)).default(bench);
    if (bench.rows.length > 0) console.log(formatMarkdownTable(bench.rows));
  }
}
