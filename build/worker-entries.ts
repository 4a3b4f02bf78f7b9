import { globSync } from 'node:fs';
import { basename } from 'node:path';

/** Every `*.worker.ts` is an entry point. Bundles are flat, so a worker stays beside the code that starts it. */
export const workerEntries: Record<string, string> = Object.fromEntries(
  globSync('core/**/*.worker.ts').map((file) => [basename(file, '.ts'), file]),
);
