import manifest from '../../../package.json' with { type: 'json' };

/** Identifies the code that computed a catalog entry. In a bundle, build/build-id.ts appends a hash of the sources. */
export const BUILD_ID: string = manifest.version;
