import { lstatSync } from 'node:fs';
import { sep } from 'node:path';

/** Whether `path` or a directory between it and `home` is a link. Its target may be shared with another home. */
export function isBehindLink(home: string, path: string): boolean {
  let file = home;
  return path
    .split('/')
    .some((name) => lstatSync((file += sep + name), { throwIfNoEntry: false })?.isSymbolicLink());
}
