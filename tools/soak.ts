/** `npm run soak`: kills operations at random times, and checks the fault invariants after each kill. */
import { program } from 'commander';
import type { FaultTest } from '../test/faults/fault-test.ts';
import { interruptOperation, prepareKillTest } from '../test/faults/kills.ts';
import { SCENARIOS } from '../test/faults/scenarios.ts';
import { installOracles } from '../test/oracles/install.ts';
import { Random } from '../test/support/random.ts';
import { useTemporaryDirectory } from '../test/support/temporary-directory.ts';

const PROGRESS_INTERVAL = 50;

const { kills, seed } = program
  .name('npm run soak --')
  .option('--kills <count>', 'number of kills that must interrupt an operation', Number, 1000)
  .option('--seed <number>', 'seed of the delays', Number, 1)
  .parse()
  .opts();

installOracles();
const removeTemporaryDirectory = useTemporaryDirectory();
console.log(`If a check fails, its home stays in ${process.env.TMPDIR}.`);

const random = new Random(seed);
const scenarioNames = Object.keys(SCENARIOS);
const faultTests = new Map<string, FaultTest>();
for (let index = 0; index < kills; index++) {
  const name = scenarioNames[index % scenarioNames.length]!;
  if (!faultTests.has(name)) faultTests.set(name, await prepareKillTest(name));
  if (!(await interruptOperation(faultTests.get(name)!, random)))
    throw new Error(`No SIGKILL arrived before the scenario "${name}" finished.`);
  if ((index + 1) % PROGRESS_INTERVAL === 0) console.log(`${index + 1} of ${kills}`);
}
removeTemporaryDirectory();
console.log(
  `${kills} kills in ${faultTests.size} scenarios in ${Math.round(process.uptime())} s, nothing lost`,
);
