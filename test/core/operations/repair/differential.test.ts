/** Compares the doctor and `repair --compat` with DSH's loaders on seeded mutations of generated logs. */
import { expect, test } from 'vitest';
import type { Diagnosis } from '../../../../core/engine/diagnosis/model/findings.ts';
import { diagnoseHome, repairHome, THOROUGH } from '../doctor/support.ts';
import { observeSessions } from '../../../oracles/loaders.ts';
import { loadV4Snapshot } from '../../../oracles/session-model.ts';
import { createTempHome } from '../../../support/homes.ts';
import { readRows, writeLog } from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { generateRichRows } from '../../../support/rich-log.ts';
import { listMessageTexts, mutateRows } from '../../../support/row-mutations.ts';

const MUTANT_COUNT = 30 * THOROUGH;
const timeout = 120_000 * THOROUGH;

function createMutantHome(version: 0 | 3 | 4) {
  const home = createTempHome();
  const mutants = Array.from({ length: MUTANT_COUNT }, (_, index) => {
    const seed = MUTANT_COUNT + index;
    const original = generateRichRows(seed, { version, words: 3, turns: 2, extendedEvents: true });
    const { rows, description } = mutateRows(original, new Random(seed * 7919 + version));
    const path = writeLog(home, rows, { rowsPerFrame: 100 });
    return { id: rows[0]!.id as string, rows, path, label: `seed ${seed}: ${description}` };
  });
  return { home, mutants };
}

type Mutant = ReturnType<typeof createMutantHome>['mutants'][number];

const findById = <Item extends { id: string }>(items: readonly Item[], id: string) =>
  items.find((item) => item.id === id)!;

/** Returns the mutants that were repaired, after checking that each has kept its text. */
function expectRepaired(mutants: Mutant[], results: readonly Diagnosis[]) {
  const repaired = mutants.filter(({ id }) => findById(results, id).status === 'repaired');
  expect(repaired.length).toBeGreaterThan(MUTANT_COUNT / 4);
  for (const { id, label } of mutants)
    expect.soft(findById(results, id).status, label).toMatch(/^(healthy|repaired|unsupported)$/);
  for (const { rows, path, label } of repaired)
    expect.soft([...listMessageTexts(rows).difference(listMessageTexts(readRows(path)))], label).toEqual([]);
  return repaired;
}

// No installed loader applies the v4 relationship rules, so a refusal by the session model is the only verdict.
test(
  'v4: no log that the session model refuses is healthy, and it loads each repaired log',
  { timeout },
  async () => {
    const { home, mutants } = createMutantHome(4);
    const results = await repairHome(home, { compat: true });
    expectRepaired(mutants, results);
    for (const { id, path, label } of mutants)
      if (findById(results, id).status !== 'unsupported')
        expect.soft(() => loadV4Snapshot(path), label).not.toThrow();
  },
);

test.each([3, 0] as const)(
  'v%i: the verdicts equal those of DSH 0.1.5, which resumes each repaired log',
  { timeout },
  async (version) => {
    const target = '0.1.5';
    const { home, mutants } = createMutantHome(version);
    const diagnoses = await diagnoseHome(home, { target });
    const observations = await observeSessions(target, home, { resume: true });
    for (const { id, rows, label } of mutants) {
      const { status, findings } = findById(diagnoses, id);
      const { error, events } = findById(observations, id);
      const isRefusedByDoctor = status === 'unsupported' || findings.some(({ effects }) => effects[target]);
      // DSH opens a log with an invalid row after its last turn/end, but discards the rest.
      const mayBeTruncated =
        events !== undefined &&
        findings.some(
          ({ severity, place }) =>
            severity === 'damage' && place.line! > rows.findLastIndex(({ type }) => type === 'turn/end'),
        );
      // The doctor also reports malformed payloads that only DSH's later readers fail on.
      const hasMalformedPayload = findings.some(({ message }) =>
        /malformed (content|token)|no data object/.test(message),
      );
      if (!mayBeTruncated && !(hasMalformedPayload && error === undefined))
        expect
          .soft(isRefusedByDoctor, `${label}: ${error ?? findings[0]?.message}`)
          .toBe(error !== undefined);
    }

    const repaired = expectRepaired(mutants, await repairHome(home, { target, compat: true }));
    const reopened = await observeSessions(target, home, { resume: true });
    for (const { id, label } of repaired) expect.soft(findById(reopened, id).error, label).toBeUndefined();
  },
);
