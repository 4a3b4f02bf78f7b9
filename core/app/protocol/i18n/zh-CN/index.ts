import type { en } from '../en/index.ts';
import type { Translation } from './translation.ts';
import * as backups from './backups.ts';
import * as desktop from './desktop.ts';
import * as health from './health.ts';
import * as history from './history.ts';
import * as reader from './reader.ts';
import * as results from './results.ts';
import * as search from './search.ts';
import * as sessions from './sessions.ts';
import * as settings from './settings.ts';
import * as shell from './shell.ts';
import * as space from './space.ts';
import * as trash from './trash.ts';

export const zhCN: Translation<typeof en> = {
  ...desktop,
  ...shell,
  ...results,
  ...sessions,
  ...search,
  ...space,
  ...trash,
  ...reader,
  ...health,
  ...history,
  ...backups,
  ...settings,
};
