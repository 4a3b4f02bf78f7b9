import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { encodeProjectDirectoryName } from '../../core/dsh/format/directory-names.ts';
import {
  addLeftovers,
  writeAgedFile,
  writeAttachment,
  writeSubagent,
} from '../core/operations/cleanup/support.ts';
import { createTempDirectory, createTempHome } from '../support/homes.ts';
import { makeLog } from '../support/shaped-log.ts';
import { writeConversation } from './conversations.ts';

export const MARKUP = '<img src=x onerror=alert(1)>';
export const PARENT_TITLE = `Parent ${MARKUP}`;
export const CACHE_PATH = 'cache/attachments/request-images/image';

/** A home with files of most categories, a session with two descendants, and a long conversation. */
export function createClutteredHome() {
  const home = createTempHome();
  makeLog(home, 'small', { title: 'Alpha' });
  const exchanges = Array.from({ length: 300 }, (_, index) => ({
    prompt: `Question ${index}`,
    reply: index === 20 || index === 150 ? `Answer ${index} has a needle ${MARKUP}` : `Answer ${index}`,
  }));
  const parentLog = writeConversation(home, 'parent', PARENT_TITLE, exchanges);
  writeSubagent(home, 'child', 'parent');
  writeSubagent(home, 'grandchild', 'child', 'side');
  addLeftovers(home, parentLog);
  writeAttachment(home, 'unused');
  writeAgedFile(home, CACHE_PATH, Buffer.alloc(300_000));
  writeAgedFile(home, 'profiles/default.json', '{}');
  return { home, parentLog, hasFile: (path: string) => existsSync(join(home, path)) };
}

/** Adds two sessions of a project that was renamed along with its directory in `sessions/`. Returns the new path. */
export function addRenamedProject(home: string) {
  const parent = createTempDirectory('projects');
  const directory = join(parent, 'new-shop');
  mkdirSync(directory);
  const [logFile] = ['Checkout', 'Cart'].map((title) =>
    writeConversation(
      home,
      title.toLowerCase(),
      title,
      [{ prompt: 'Hi', reply: 'Hi' }],
      join(parent, 'shop'),
    ),
  );
  renameSync(dirname(dirname(logFile!)), join(home, 'sessions', encodeProjectDirectoryName(directory)));
  return directory;
}
