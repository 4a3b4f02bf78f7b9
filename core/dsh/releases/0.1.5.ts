import type { DshRelease } from './release.ts';

const FORMAT_VERSION = 3;

export const DSH_0_1_5: DshRelease<'0.1.5'> = {
  id: '0.1.5',
  formatVersion: FORMAT_VERSION,
  readsGeneration: (version, newestVersion) => version === newestVersion && version <= FORMAT_VERSION,
  openCost: { msPerMegabyte: 0, msPerThousandFragments: 5, migrationFactor: 1 },
  effects: {
    'unreadable-first-frame': 'breaks-list',
    'invalid-header': 'hides',
    'unknown-header-field': 'hides',
    'foreign-cwd': 'hides',
    'invalid-path': 'breaks-list',
    'version-mismatch': 'breaks-list',
    'invalid-events': 'refuses',
    'unknown-content': 'refuses',
    'later-event-type': undefined,
    'range-citations': undefined,
    'legacy-payload': 'refuses',
    'migration-violation': 'refuses',
    'relationship-violation': undefined,
  },
};
