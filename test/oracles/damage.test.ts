import { describe, expect, test } from 'vitest';
import { damageLog, DAMAGE_KINDS, listDamageKinds, type DamageKindName } from '../support/damage.ts';
import { createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { migrateToV3, observeSessions, type Release } from './loaders.ts';

async function getVerdict(release: Release, home: string) {
  const sessions = await observeSessions(release, home).catch(() => undefined);
  if (!sessions) return 'cannot list';
  if (!sessions[0]) return 'hides';
  return sessions[0].seen ? 'opens' : 'refuses';
}

const repeatForReleases = (outcome: string) => [outcome, outcome];

/** For 0.1.0 and 0.1.5. Any other kind opens if it is healthy, and is refused if not. */
const VERDICTS: Partial<Record<DamageKindName, string[]>> = {
  'all-zero': repeatForReleases('cannot list'),
  'single-frame': repeatForReleases('cannot list'),
  'missing-header': repeatForReleases('cannot list'),
  'mixed-encodings': repeatForReleases('cannot list'),
  'duplicate-folder': repeatForReleases('cannot list'),
  'empty-file': repeatForReleases('hides'),
  bom: repeatForReleases('hides'),
  'range-seqs': ['refuses', 'opens'],
  'descriptor-v2': ['opens', 'refuses'],
  'preset-origin': ['opens', 'refuses'],
  'version-mismatch': ['hides', 'cannot list'],
};
const getExpectedVerdicts = (kind: DamageKindName) =>
  VERDICTS[kind] ?? repeatForReleases(DAMAGE_KINDS[kind].expect === 'healthy' ? 'opens' : 'refuses');

describe('generated damage affects DSH as its users report', () => {
  test.each(listDamageKinds(0))('%s in v0', async (kind) => {
    const home = createTempHome();
    makeLog(home);
    damageLog(home, kind);
    expect(await Promise.all([getVerdict('0.1.0', home), getVerdict('0.1.5', home)])).toEqual(
      getExpectedVerdicts(kind),
    );
  });

  test.each(listDamageKinds(3))('%s in v3', async (kind) => {
    const home = createTempHome();
    makeLog(home);
    await migrateToV3(home);
    damageLog(home, kind, 1);
    expect(await getVerdict('0.1.5', home)).toBe(getExpectedVerdicts(kind)[1]);
  });
});
