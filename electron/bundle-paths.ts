import { join } from 'node:path';

const BUNDLE_DIRECTORY = import.meta.dirname;

export const PRELOAD_SCRIPT = join(BUNDLE_DIRECTORY, '../preload/index.cjs');
export const RENDERER_DIRECTORY = join(BUNDLE_DIRECTORY, '../../dist/renderer');

export function getIconPath(name: string): string {
  return join(BUNDLE_DIRECTORY, 'icons', name);
}
