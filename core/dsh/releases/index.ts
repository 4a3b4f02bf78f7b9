import { DSH_0_1_0 } from './0.1.0.ts';
import { DSH_0_1_5 } from './0.1.5.ts';
import { DSH_0_3 } from './0.3.ts';
import { DSH_0_4 } from './0.4.ts';
import type { DefectClass, DshRelease, Effect } from './release.ts';

/** One entry per release file in this directory, oldest first. */
export const RELEASES = [DSH_0_1_0, DSH_0_1_5, DSH_0_3, DSH_0_4] as const;

export type ReleaseId = (typeof RELEASES)[number]['id'];

/** The newest known release. */
export const DEFAULT_TARGET: ReleaseId = (RELEASES.at(-1) as DshRelease<ReleaseId>).id;

export const getRelease = (id: ReleaseId): DshRelease<ReleaseId> =>
  RELEASES.find((release) => release.id === id) as DshRelease<ReleaseId>;

/** Returns the release that `version` belongs to. Accepts forms such as `0.4`, `0.4.x`, `0.4.1-alpha.2` and `v0.1.5`. */
export function findReleaseId(version: string): ReleaseId | undefined {
  const numbers = /^(?:dsh[- ]?)?v?(\d+\.\d+(?:\.\d+)?)(?:\.x|[-+][\w.+-]+)?$/i.exec(version.trim())?.[1];
  return RELEASES.find(({ id }) => `${numbers}.`.startsWith(`${id}.`))?.id;
}

/** A release that has no key is not affected. */
export type ReleaseEffects = Readonly<Partial<Record<ReleaseId, Effect>>>;

/** Returns the effect of `defectClass` in each of `releases`. */
export function getEffects(
  defectClass: DefectClass | undefined,
  releases: readonly DshRelease[] = RELEASES,
): ReleaseEffects {
  const entries = releases.map(({ id, effects }) => [id, defectClass && effects[defectClass]] as const);
  return Object.fromEntries(entries.filter(([, effect]) => effect));
}

/** Returns the releases that read a log of format `version` in a session whose newest log has `newestVersion`. */
export const listReadingReleases = (version: number, newestVersion = version): DshRelease<ReleaseId>[] =>
  RELEASES.filter((release) => release.readsGeneration(version, newestVersion));
