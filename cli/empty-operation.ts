import type { FileResult } from '../core/base/errors/records.ts';
import { type EmptyRequest, runEmpty } from '../core/operations/delete/run-empty.ts';
import type { MutatingOperation } from './cli.ts';
import { formatTable } from './terminal/table.ts';
import { formatBytes, pluralize } from './terminal/text.ts';
import { SESSION_COLUMN, SIZE_COLUMN, STATUS_COLUMN } from './views/columns.ts';

const WARNINGS = {
  trash: 'This cannot be undone.',
  quarantine: 'This cannot be undone, and a quarantined log may be the only copy of its conversation.',
};

/** The operation of `trash --empty` and `quarantine --empty`. */
export const createEmptyOperation = (what: EmptyRequest['what']): MutatingOperation<FileResult> => ({
  selectorScope: 'stored',
  run: (context, request) => runEmpty(context, { ...request, what }),
  async formatReport({ files, totals, dryRun }) {
    if (files.length === 0) return [`The ${what} is empty.`];
    const total = `Total: ${pluralize(totals.changed, 'item')}, ${formatBytes(totals.savedBytes)}`;
    return [
      ...(await formatTable([SESSION_COLUMN, SIZE_COLUMN, STATUS_COLUMN], files)),
      '',
      dryRun ? `${total}, would be freed. ${WARNINGS[what]}` : `${total}, freed.`,
    ];
  },
  formatQuestion: ({ totals }) => `Permanently delete ${pluralize(totals.changed, 'item')} from the ${what}?`,
});
