import { createHash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import type { Plugin } from 'vite';
import { BUILD_ID } from '../core/store/catalog/build-id.ts';

function hashSources(): string {
  const hash = createHash('sha256');
  for (const path of globSync('core/**/*.ts').sort()) hash.update(readFileSync(path));
  return hash.digest('hex').slice(0, 12);
}

/**
 * Appends a hash of core/ to `BUILD_ID`, because builds of different commits can share a package version.
 * The CLI and the app get the same id from the same sources, so they share catalog entries.
 */
export const buildIdPlugin: Plugin = {
  name: 'build-id',
  load: {
    filter: { id: /core[\\/]store[\\/]catalog[\\/]build-id\.ts$/ },
    handler: () => `export const BUILD_ID = '${BUILD_ID}+${hashSources()}';`,
  },
};
