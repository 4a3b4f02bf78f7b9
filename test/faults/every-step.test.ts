/** Records each call by which an operation changes the disk, then fails them one at a time. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { describeFsCall, FAULT_EFFECTS, type FaultEffect, type FsCall } from './faults.ts';
import { assertLocksReleased, computeStateKey, isRunLog } from './home-state.ts';
import { SCENARIOS } from './scenarios.ts';
import { startChildProcess } from './child-process.ts';
import { computeFileDigests, FaultTest } from './fault-test.ts';

const TIMEOUT_MS = 300_000;

/** How often the run log is flushed depends on timing. */
const isRepeatable = ({ file, nth }: FsCall) => !isRunLog(file) || nth === 0;

/**
 * A sync changes nothing that the next process can observe, so a kill before it equals a kill before the next
 * step, unless that is a write, which is half done. Each kill costs a new process.
 */
const isRedundantCrash = (step: FsCall, next?: FsCall) =>
  step.call === 'sync' && next !== undefined && next.call !== 'write';

describe.each(Object.keys(SCENARIOS))('%s', (name) => {
  let faultTest: FaultTest;
  let steps: FsCall[];
  let childProcess: ReturnType<typeof startChildProcess>;
  const verifiedStates = new Set<string>();

  beforeAll(async () => {
    childProcess = startChildProcess();
    faultTest = await FaultTest.prepare(name);
    steps = (await faultTest.withHome((home) => childProcess.run(home, faultTest.request))).steps.filter(
      isRepeatable,
    );
  });
  afterAll(() => childProcess.kill());

  async function injectCrash(home: string, step: FsCall) {
    const crashingProcess = childProcess;
    childProcess = startChildProcess();
    await expect(
      crashingProcess.run(home, faultTest.request, { target: step, effect: 'crash' }),
    ).rejects.toThrow('SIGKILL');
  }

  async function injectError(home: string, step: FsCall, effect: FaultEffect) {
    const before = computeFileDigests(home);
    const { faultInjected, report } = await childProcess.run(home, faultTest.request, {
      target: step,
      effect,
    });
    expect(faultInjected, 'the step was reached').toBe(true);
    if (report.outcome === 'done' && report.totals.failed === 0 && !faultTest.isBestEffort) {
      expect(computeFileDigests(home), 'it reports success').not.toEqual(before);
    }
  }

  /** Many faults roll back to the same files. For a repeated state, only the release of the locks is left to check. */
  async function assertInvariantsOnce(home: string, retry: boolean) {
    const key = `${retry} ${computeStateKey(home)}`;
    if (verifiedStates.has(key)) return assertLocksReleased(home);
    await faultTest.assertInvariants(home, retry);
    verifiedStates.add(key);
  }

  test('its calls are recorded', () => {
    expect(steps.map(({ call }) => call)).toEqual(expect.arrayContaining(faultTest.expectedCalls));
  });

  test.for(Object.keys(FAULT_EFFECTS) as FaultEffect[])(
    'the invariants hold after %s at any step',
    { timeout: TIMEOUT_MS },
    async (effect) => {
      const failures: string[] = [];
      for (const [index, step] of steps.entries()) {
        if (effect === 'crash' && isRedundantCrash(step, steps[index + 1])) continue;
        const retry = (index + Object.keys(FAULT_EFFECTS).indexOf(effect)) % 2 === 0;
        await faultTest
          .withHome(async (home) => {
            await (effect === 'crash' ? injectCrash(home, step) : injectError(home, step, effect));
            await assertInvariantsOnce(home, retry);
          })
          .catch((error) =>
            failures.push(`${describeFsCall(step)}${retry ? ', retried' : ''}: ${error.message}`),
          );
      }
      expect(failures).toEqual([]);
    },
  );
});
