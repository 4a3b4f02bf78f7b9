/** Each known kind of damage, alone and in pairs, judged by DSH's own loaders. */
import { describe, expect, test } from 'vitest';
import {
  diagnoseHome,
  listFindingKinds,
  repairHome,
  readSessionFiles,
  THOROUGH,
  undoChanges,
} from '../doctor/support.ts';
import { migrateToV3, loadDshSnapshot } from '../../../oracles/loaders.ts';
import {
  canCombine,
  damageLog,
  type DamageKindName,
  DAMAGE_KINDS,
  listDamageKinds,
} from '../../../support/damage.ts';
import { copyHome, createTempHome } from '../../../support/homes.ts';
import { Random } from '../../../support/random.ts';
import { makeLog } from '../../../support/shaped-log.ts';

const EXPECTED_KINDS: Partial<Record<DamageKindName, string[]>> = {
  'bad-checksum': ['bad-frame'],
  'bit-flip': ['bad-frame'],
  'duplicate-row': ['duplicate-rows'],
  'duplicate-frame': ['duplicate-rows'],
  'tool-closer-collision': ['closer-collision'],
  'plugin-leftovers': ['plugin-leftovers', 'plugin-leftovers'],
  'magic-in-payload': [],
  crlf: [],
};

const intactHomes = new Map<string, Promise<string>>();

async function copyIntactHome(version: 0 | 3, seed: number) {
  const createHome = async () => {
    const home = createTempHome();
    makeLog(home, 'small', { seed });
    if (version === 3) await migrateToV3(home);
    return home;
  };
  const key = `${version} ${seed}`;
  if (!intactHomes.has(key)) intactHomes.set(key, createHome());
  return copyHome(await intactHomes.get(key)!);
}

const loadMessages = async (home: string, allowRefusals = false) =>
  Object.values(await loadDshSnapshot(home, { allowRefusals })).map((observation) =>
    Object.values<any>(observation).map(({ messages }) => messages),
  );

async function checkRepair(version: 0 | 3, kinds: DamageKindName[], seed: number) {
  const home = await copyIntactHome(version, 1 + (seed % 3));
  const { id, expect: outcome, compat, intact } = damageLog(home, kinds, seed);
  const damaged = readSessionFiles(home);
  const target = kinds.includes('range-seqs') ? '0.1.0' : '0.1.5';
  const diagnoses = await diagnoseHome(home, { target });
  expect(readSessionFiles(home)).toEqual(damaged);

  const isDamaged = kinds.some(
    (kind) => DAMAGE_KINDS[kind].expect !== 'healthy' && !DAMAGE_KINDS[kind].compat,
  );
  expect(diagnoses.some(({ status }) => status === 'damaged')).toBe(isDamaged);
  if (!isDamaged) {
    await repairHome(home, { target });
    expect(readSessionFiles(home)).toEqual(damaged);
  }
  if (outcome === 'healthy') return diagnoses;

  const results = await repairHome(home, { compat, target });
  expect(results.filter(({ status }) => !['repaired', 'quarantined', 'healthy'].includes(status))).toEqual(
    [],
  );
  const messages = await loadMessages(home, outcome === 'quarantine');
  if (outcome === 'whole') expect(messages).toEqual(await loadMessages(intact));
  if (outcome === 'partial') expect(messages.at(-1)).toHaveLength(1);
  expect((await diagnoseHome(home, { target })).filter(({ status }) => status !== 'healthy')).toEqual([]);

  expect((await undoChanges(home, id)).filter(({ status }) => status !== 'restored')).toEqual([]);
  expect(readSessionFiles(home)).toEqual(damaged);
  return diagnoses;
}

/** Only 0.1.0 refuses `range-seqs`, and it tolerates some of the other `compat` kinds. */
const haveCommonTarget = (...kinds: DamageKindName[]) =>
  !kinds.includes('range-seqs') || !kinds.every((kind) => DAMAGE_KINDS[kind].compat);

describe.each([0, 3] as const)('a v%i log', (version) => {
  const kinds = listDamageKinds(version);

  test.each(kinds)('with %s', async (kind) => {
    const diagnoses = await checkRepair(version, [kind], 0);
    expect(listFindingKinds(diagnoses)).toEqual(EXPECTED_KINDS[kind] ?? [kind]);
    for (let seed = 1; seed < Math.min(THOROUGH, 4); seed++) await checkRepair(version, [kind], seed);
  });

  const pairs = kinds.flatMap((a, index) =>
    kinds.slice(index + 1).flatMap((b) => (canCombine(a, b) && haveCommonTarget(a, b) ? [[a, b]] : [])),
  );
  const random = new Random(THOROUGH + version);
  const sample = pairs.filter(() => random.nextBoolean(THOROUGH / 25));
  test.each(sample)('with %s and %s', async (a, b) => {
    await checkRepair(version, [a!, b!], random.nextBetween(1, 1000));
  });
});
