/** Damages a log in the ways that DSH's users report. */
import { BYTE_KINDS } from './damage/byte-kinds.ts';
import { EVENT_KINDS } from './damage/event-kinds.ts';
import { DamageTarget, type DamageKind, type Expectation } from './damage/target.ts';
import { copySessions, findLogs } from './homes.ts';
import { compressFrame, toLines, writeBackdatedFile } from './log-file.ts';
import { Random } from './random.ts';

export type DamageKindName = keyof typeof EVENT_KINDS | keyof typeof BYTE_KINDS;

export const DAMAGE_KINDS: Record<DamageKindName, DamageKind> = { ...EVENT_KINDS, ...BYTE_KINDS };

export const listDamageKinds = (version: 0 | 3) =>
  (Object.keys(DAMAGE_KINDS) as DamageKindName[]).filter(
    (kind) => (DAMAGE_KINDS[kind].onlyVersion ?? version) === version,
  );

/** Within a group, one kind would erase the other or make the outcome unpredictable. */
const INCOMPATIBLE_GROUPS: DamageKindName[][] = [
  ['torn-tail', 'no-final-newline', 'zeroed-end', 'zero-tail'],
  ['missing-header', 'bom'],
  ['missing-header', 'descriptor-v2'],
  ['seq-gap', 'missing-message-id'],
  ['seq-gap', 'lone-surrogate'],
  ...(
    ['magic-in-payload', 'bad-checksum', 'bit-flip', 'missing-header', 'torn-tail', 'zeroed-end'] as const
  ).map((kind): DamageKindName[] => ['single-frame', kind]),
];

export const canCombine = (a: DamageKindName, b: DamageKindName) =>
  a !== b && !INCOMPATIBLE_GROUPS.some((group) => group.includes(a) && group.includes(b));

const EXPECTATIONS_BY_SEVERITY: Expectation[] = ['healthy', 'whole', 'partial', 'quarantine'];

function applyDamage(home: string, chosen: DamageKindName[], seed: number) {
  const [original, ...others] = findLogs(home);
  if (!original || others.length > 0)
    throw new Error(`${home} must contain exactly 1 log, not ${findLogs(home).length}`);
  const log = new DamageTarget(original, seed === 0 ? undefined : new Random(seed));
  const applicable = listDamageKinds(log.header.version);
  const inapplicable = chosen.find((kind) => !applicable.includes(kind));
  if (inapplicable) throw new Error(`${inapplicable} does not apply to a v${log.header.version} log`);
  const kinds = applicable.filter((kind) => chosen.includes(kind)).map((kind) => DAMAGE_KINDS[kind]);

  for (const kind of kinds) kind.rows?.(log);
  const texts = log.batches.map((batch) => toLines(batch));
  for (const kind of kinds) kind.text?.(texts, log);
  const frames = texts.map(compressFrame);
  for (const kind of kinds) kind.frames?.(frames, log, texts);
  const damaged = kinds.reduce<Buffer>((bytes, kind) => kind.file?.(bytes) ?? bytes, Buffer.concat(frames));
  writeBackdatedFile(original, damaged);
  const path = kinds.reduce((current, kind) => kind.directory?.(current, log) ?? current, original);

  const expectations = kinds.map((kind) => (log.header.version === 3 && kind.expectInV3) || kind.expect);
  const expect = EXPECTATIONS_BY_SEVERITY.findLast((item) => expectations.includes(item)) ?? 'healthy';
  return { path, id: log.header.id as string, expect, compat: kinds.some((kind) => kind.compat) };
}

/**
 * Damages the one zstd log of `home` (the `small` shape, v0 or migrated to v3) with one kind or several.
 * `seed` chooses the frame; 0 chooses the middle one. `intact` is a second home with only the healthy kinds applied:
 * after a `whole` repair DSH must give the same messages for both.
 */
export function damageLog(home: string, kind: DamageKindName | DamageKindName[], seed = 0) {
  const kinds = [kind].flat();
  const intact = copySessions(home);
  const healthyKinds = kinds.filter((item) => DAMAGE_KINDS[item].expect === 'healthy');
  applyDamage(intact, healthyKinds, seed);
  return { ...applyDamage(home, kinds, seed), intact };
}
