import type { DshRelease } from './release.ts';

export const DSH_0_1_0: DshRelease<'0.1.0'> = {
  id: '0.1.0',
  formatVersion: 0,
  readsGeneration: (version) => version === 0,
  unknownEventTypes: new Set([
    'model/selection',
    'session-log-deepseek/delivery-accepted',
    'subagent/model-selection-policy',
  ]),
  openCost: { msPerMegabyte: 0, msPerThousandFragments: 5, migrationFactor: 1 },
  effects: {
    'unreadable-first-frame': 'breaks-list',
    'invalid-header': 'hides',
    'unknown-header-field': undefined,
    'foreign-cwd': 'refuses',
    'invalid-path': 'breaks-list',
    'version-mismatch': 'hides',
    'invalid-events': 'refuses',
    'unknown-content': 'refuses',
    'later-event-type': 'refuses',
    'range-citations': 'refuses',
    'legacy-payload': undefined,
    'migration-violation': undefined,
    'relationship-violation': undefined,
  },
};
