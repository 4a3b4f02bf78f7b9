#!/usr/bin/env node
/** The installed entry point. It imports the program dynamically, because an old Node cannot parse it. */
import manifest from '../package.json' with { type: 'json' };
import { checkNodeVersion } from './node-version.ts';

const versionError = checkNodeVersion(process.versions.node, manifest.engines.node);
if (versionError === undefined) {
  void import('./bin.ts');
} else {
  process.stderr.write(`${versionError}\n`);
  process.exitCode = 1;
}
