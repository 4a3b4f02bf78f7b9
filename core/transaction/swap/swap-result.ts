import type { LogEntry } from '../../dsh/home/logs.ts';
import type { SwapOutcome } from './commit.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { createFileResult } from '../../store/run-log/results.ts';

/** `successResult` is the result of a successful swap. The reason and message of a failure after the swap are added to it. */
export function createSwapResult(
  log: LogEntry,
  successResult: FileResult,
  { swapped, failure }: SwapOutcome,
): FileResult {
  if (!failure) return successResult;
  if (!swapped)
    return createFileResult(log, { ...failure, title: successResult.title, cwd: successResult.cwd });
  return { ...successResult, reason: failure.reason, message: failure.message };
}
