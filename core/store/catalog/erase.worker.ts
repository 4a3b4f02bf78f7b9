import { defineTask } from '../../base/workers/task.ts';
import { rewriteCatalog } from './database.ts';

export const rewriteCatalogTask = defineTask(rewriteCatalog);
