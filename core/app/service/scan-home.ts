import { forEachWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { FileResult, RunReport } from '../../base/errors/records.ts';
import { CancelledError } from '../../base/workers/control.ts';
import { listSessions } from '../../engine/conversation/sessions/list-sessions.ts';
import { runVacuum } from '../../operations/vacuum/run-vacuum.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { HomeIndex } from './home-index.ts';

/** A scan reports no saving for these logs, although the user may select them. */
const isSelectable = ({ reason }: FileResult): boolean =>
  reason === 'restored-by-user' || reason === 'too-few-fragments';

/** Measures every log of `context.home`, whatever `maxFilesPerRun` is, and records the results in `index`. */
export async function scanHome(
  context: RunContext,
  index: HomeIndex,
  onResult?: () => void,
): Promise<RunReport> {
  const settings = { ...context.settings, maxFilesPerRun: 0 };
  const recordResult = (result: FileResult): void => {
    index.recordMeasurement(result, context);
    onResult?.();
  };
  const onRecord: RunContext['onRecord'] = (record) => {
    if (record.mark !== 'file') return;
    const { mark, t, run, ...result } = record;
    if (!isSelectable(result)) recordResult(result);
  };
  const report = await runVacuum({ ...context, settings, onRecord }, { shouldApply: false });

  if (report.outcome !== 'done') return report;
  try {
    await index.recordSessions((await listSessions({ home: context.home, signal: context.signal })).sessions);
  } catch (error) {
    if (error instanceof CancelledError) return { ...report, outcome: 'cancelled' };
    throw error;
  }

  const skippedByPath = new Map<string, FileResult>();
  await forEachWithYield(
    report.files,
    (result) => isSelectable(result) && skippedByPath.set(result.path, result),
  );
  if (skippedByPath.size === 0) return report;
  const { outcome, message, files } = await runVacuum(
    { ...context, skipRunLog: true, onProgress: undefined },
    { shouldApply: false, paths: [...skippedByPath.keys()] },
  );
  await forEachWithYield(files, (result) => {
    const { status, reason, message } = skippedByPath.get(result.path) ?? result;
    recordResult(result.status === 'would-vacuum' ? { ...result, status, reason, message } : result);
  });
  return { ...report, outcome, message };
}
