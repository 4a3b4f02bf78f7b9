import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../support/random.ts';
import { startChildProcess } from './child-process.ts';
import { FaultTest } from './fault-test.ts';

const SESSION_COUNT = 3;
const MAX_ATTEMPTS = 20;

export const prepareKillTest = (scenarioName: string) => FaultTest.prepare(scenarioName, SESSION_COUNT);

/** Sends SIGKILL after a random delay and checks the invariants. Returns false if the operation had finished. */
async function killAfterRandomDelay(faultTest: FaultTest, random: Random) {
  await using childProcess = startChildProcess();
  // The first run starts the workers, so that the delay does not fall into start-up. The second gives the duration.
  const runUninterrupted = () => faultTest.withHome((home) => childProcess.run(home, faultTest.request));
  const { durationMs } = await runUninterrupted().then(runUninterrupted);
  return await faultTest.withHome(async (home) => {
    const rejection = childProcess.run(home, faultTest.request).then(
      () => undefined,
      (error: Error) => error,
    );
    await sleep(random.next() * durationMs);
    await childProcess.kill();
    const error = await rejection;
    if (error) assert.match(error.message, /SIGKILL/);
    await faultTest.assertInvariants(home, random.nextBoolean(0.5));
    return error !== undefined;
  });
}

/** Repeats until a SIGKILL interrupts the operation. Returns false if none of `MAX_ATTEMPTS` does. */
export async function interruptOperation(faultTest: FaultTest, random: Random) {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++)
    if (await killAfterRandomDelay(faultTest, random)) return true;
  return false;
}
