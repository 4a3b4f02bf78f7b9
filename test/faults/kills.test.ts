import { expect, test } from 'vitest';
import { Random } from '../support/random.ts';
import { interruptOperation, prepareKillTest } from './kills.ts';
import { SCENARIOS } from './scenarios.ts';

const random = new Random(1);

test.for(Object.keys(SCENARIOS))('the invariants hold after a SIGKILL during %s', async (scenarioName) => {
  const wasInterrupted = await interruptOperation(await prepareKillTest(scenarioName), random);
  expect(wasInterrupted, 'a SIGKILL arrived before the operation finished').toBe(true);
});
