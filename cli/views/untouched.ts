import type { FileResult } from '../../core/base/errors/records.ts';
import { isChange, isFailure } from '../../core/store/run-log/results.ts';
import { type Column, formatTable } from '../terminal/table.ts';
import { formatBytes, pluralize, sanitizeTerminalText } from '../terminal/text.ts';

type Result = FileResult & { readonly findings?: readonly unknown[] };

const isUntouched = (file: Result): boolean => !isChange(file) && !isFailure(file) && !file.findings?.length;

function formatGroup(group: readonly Result[]): string {
  const [{ status, reason, message }] = group as [Result];
  const bytes = group.reduce((sum, { bytesBefore }) => sum + bytesBefore, 0);
  const detail = group.every((file) => file.message === message) ? message : reason;
  return sanitizeTerminalText(
    `${pluralize(group.length, 'log')}, ${formatBytes(bytes)}: ${status}${detail ? ` (${detail})` : ''}`,
  );
}

/** A table of `files`, in which untouched logs that share a status and reason become one summary line. */
export async function formatResultTable<Row extends Result>(
  columns: readonly Column<Row>[],
  files: readonly Row[],
): Promise<string[]> {
  const groupsByCause = Map.groupBy(files.filter(isUntouched), ({ status, reason }) => `${status} ${reason}`);
  const groups = [...groupsByCause.values()].filter(({ length }) => length > 1);
  const summarizedFiles = new Set(groups.flat());
  const rows = files.filter((file) => !summarizedFiles.has(file));
  const summaries = groups.map(formatGroup);
  if (rows.length === 0) return summaries;
  return [...(await formatTable(columns, rows)), ...(groups.length > 0 ? ['', ...summaries] : [])];
}
