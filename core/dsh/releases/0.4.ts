import type { DshRelease } from './release.ts';

const FORMAT_VERSION = 4;

export const DSH_0_4: DshRelease<'0.4'> = {
  id: '0.4',
  formatVersion: FORMAT_VERSION,
  readsGeneration: (version, newestVersion) => version === newestVersion && version <= FORMAT_VERSION,
  openCost: { msPerMegabyte: 24, msPerThousandFragments: 0.1, migrationFactor: 2.7 },
  effects: {
    'unreadable-first-frame': 'hides',
    'invalid-header': 'hides',
    'unknown-header-field': 'hides',
    'foreign-cwd': 'hides',
    'invalid-path': 'breaks-list',
    'version-mismatch': 'breaks-list',
    'invalid-events': 'refuses',
    'unknown-content': 'refuses',
    'later-event-type': undefined,
    'range-citations': undefined,
    'legacy-payload': undefined,
    'migration-violation': 'refuses',
    'relationship-violation': 'refuses',
  },
};
