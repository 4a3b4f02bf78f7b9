/** Random sequences of actions on one home each, with the invariants checked after every action. */
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { createServiceFixture } from '../core/app/service/harness.ts';
import { createTempHome } from '../support/homes.ts';
import { Random } from '../support/random.ts';
import { CLEAN_ACTIONS } from './actions/clean.ts';
import { CONVERSATION_ACTIONS, createSession } from './actions/conversation.ts';
import { DAMAGE_ACTIONS } from './actions/damage.ts';
import { INCREMENTAL_ACTIONS } from './actions/incremental.ts';
import { MOVE_ACTIONS } from './actions/move.ts';
import { REMOVE_ACTIONS } from './actions/remove.ts';
import { REWRITE_ACTIONS } from './actions/rewrite.ts';
import { TRASH_ACTIONS } from './actions/trash.ts';
import { UNDO_ACTIONS } from './actions/undo.ts';
import { assertInvariants } from './invariants.ts';
import { readState } from './state.ts';
import { TestModel } from './test-model.ts';

const DEFAULT_ROUNDS = 10;
const FIRST_SEED = Number(process.env.SEED ?? 1);
const ROUNDS = Number(process.env.ROUNDS ?? DEFAULT_ROUNDS);
const ACTIONS_PER_ROUND = 60;

const ACTIONS = {
  ...CLEAN_ACTIONS,
  ...CONVERSATION_ACTIONS,
  ...DAMAGE_ACTIONS,
  ...INCREMENTAL_ACTIONS,
  ...MOVE_ACTIONS,
  ...REWRITE_ACTIONS,
  ...REMOVE_ACTIONS,
  ...TRASH_ACTIONS,
  ...UNDO_ACTIONS,
};
const WEIGHTED_NAMES = Object.entries(ACTIONS).flatMap(([name, { weight }]) =>
  Array<string>(weight).fill(name),
);

/** Outcomes that the sequences must reach, besides an effect of every action. */
const REQUIRED_EVENTS = [
  ...['vacuum', 'repair', 'rebuild', 'quarantine', 'rename'].map((operation) => `undo of a ${operation}`),
  ...['later-turns', 'later-repair', 'stops-at-repair', 'only-copy'].map((reason) => `reason ${reason}`),
  'discard of later turns',
  'incremental vacuum',
  'rebuild from parity',
  'through the CLI',
  'through the window',
  'vacuum through the window',
];

const eventCounts = new Map<string, number>();

function pickActionName({ random, state }: TestModel) {
  const preferredName = Object.keys(ACTIONS).find((name) => ACTIONS[name]!.hasTransientTarget?.(state));
  return preferredName && random.nextBoolean(0.5) ? preferredName : random.pick(WEIGHTED_NAMES);
}

async function performAction(testModel: TestModel, name: string) {
  const { home, state: before } = testModel;
  const consent = await ACTIONS[name]!.perform(testModel);
  testModel.state = await readState(testModel.home);
  assertInvariants(testModel.home, before, testModel.state, consent ?? {});
  if (testModel.home !== home || !isDeepStrictEqual(testModel.state.digests, before.digests))
    testModel.countEvent(name);
}

test.for(Array.from({ length: ROUNDS }, (_, index) => FIRST_SEED + index))(
  'the invariants hold for seed %i',
  async (seed, { onTestFailed }) => {
    const home = createTempHome();
    const random = new Random(seed);
    // Consecutive seeds give similar first values.
    random.nextHex(8);
    const service = await createServiceFixture([home]).start({ inBrowser: true });
    const testModel = new TestModel(home, random, service.openWindow().api, eventCounts);
    onTestFailed(() => console.error(`SEED=${seed} ROUNDS=1\n${testModel.trace.join('\n')}`));

    createSession(testModel, 0);
    createSession(testModel, random.pick([3, 4] as const));
    testModel.state = await readState(home);
    for (let index = 0; index < ACTIONS_PER_ROUND; index++)
      await performAction(testModel, pickActionName(testModel));
  },
);

test.skipIf(ROUNDS < DEFAULT_ROUNDS)(
  'every action had an effect, and every outcome occurred',
  async ({ annotate }) => {
    await annotate(JSON.stringify(Object.fromEntries(eventCounts)));
    expect([...Object.keys(ACTIONS), ...REQUIRED_EVENTS].filter((name) => !eventCounts.has(name))).toEqual(
      [],
    );
  },
);
