/** Derived from DSH's persistence change records and upgrade guides. Not tested against a 0.3 loader. */
import { DSH_0_4 } from './0.4.ts';
import type { DshRelease } from './release.ts';

export const DSH_0_3: DshRelease<'0.3'> = {
  ...DSH_0_4,
  id: '0.3',
  unknownEventTypes: new Set(['environment/change']),
  effects: { ...DSH_0_4.effects, 'later-event-type': 'refuses' },
};
