import { toFailure } from '../../../base/errors/failure.ts';
import { CancelledError, throwIfStopped } from '../../../base/workers/control.ts';
import { defineTask } from '../../../base/workers/task.ts';
import { type IndexedLog, indexSpans } from '../frame-index.ts';
import { openSessionLog } from '../open-log.ts';
import type { LogBatch } from './batches.ts';
import { createErrorFacts, type LogFacts, readLogFacts } from './log-facts.ts';
import { createLogSearcher, type LogMatches } from './search-log.ts';

async function mapLogs<Result>(
  { home, paths, control }: LogBatch,
  readLog: (log: IndexedLog) => Result,
  onError: (facts: LogFacts) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const path of paths) {
    try {
      using log = openSessionLog({ home, path }, () => throwIfStopped(control));
      results.push(readLog(await indexSpans(log)));
    } catch (error) {
      if (error instanceof CancelledError) throw error;
      results.push(onError(createErrorFacts(toFailure(error).message)));
    }
  }
  return results;
}

export const readFacts = defineTask((batch: LogBatch) => mapLogs(batch, readLogFacts, (facts) => facts));

/** A log without a match yields null. */
export const searchLogs = defineTask((batch: LogBatch & { query: string; maxMatches: number }) => {
  const searchLog = createLogSearcher(batch.query, batch.maxMatches);
  return mapLogs<(LogMatches & { facts: LogFacts }) | null>(
    batch,
    (log) => {
      const result = searchLog(log);
      return result.matchCount > 0 ? { ...result, facts: readLogFacts(log) } : null;
    },
    (facts) => ({ matchCount: 0, matches: [], facts }),
  );
});
