/** Proves that a session's current log contains the whole conversation of an older copy. */
import { posix } from 'node:path';
import { LogError, toError } from '../../../base/errors/failure.ts';
import { forEachWithYield } from '../../../base/workers/iterate-with-yield.ts';
import type { LogEntry } from '../../../dsh/home/logs.ts';
import { writeCacheEntries } from '../../../store/catalog/catalog.ts';
import { checkLiveWindow, checkNotInDatabase } from '../../../transaction/guard/eligibility.ts';
import type { Run } from '../../../transaction/guard/run.ts';
import { type AnalyzedLog, LogAnalyzer } from '../../doctor/log-analyzer.ts';
import { processLogs } from '../../runner/process-logs.ts';
import type { CleanupCandidate, CleanupExclusion, CleanupPlan } from './task.ts';
import { getVerdictKey, VERDICTS } from './verdict-cache.ts';

const createNotRedundantError = (message: string): LogError => new LogError('not-redundant', message);

const getGenerationKey = ({ path, encoding }: LogEntry, version: number): string =>
  `${posix.dirname(path)} ${version} ${encoding}`;

/** Compares each of `oldLogs` with the log of its `newestVersion` in the same directory. */
export async function findRedundantLogs(
  run: Run,
  oldLogs: readonly LogEntry[],
  describeCandidate: (log: LogEntry) => Pick<CleanupCandidate, 'reason' | 'dependentPaths'>,
): Promise<CleanupPlan> {
  const logsByGeneration = new Map<string, LogEntry>();
  await forEachWithYield(run.listing.logs, (log) =>
    logsByGeneration.set(getGenerationKey(log, log.version), log),
  );
  const findCurrentLog = (log: LogEntry): LogEntry | undefined =>
    logsByGeneration.get(getGenerationKey(log, log.newestVersion));

  const analyzer = new LogAnalyzer(run);
  const involvedLogs = new Set(oldLogs.flatMap((log) => [log, findCurrentLog(log) ?? log]));
  const analyzedLogs = await analyzer.analyzeLogs([...involvedLogs], () => !run.shouldApply);
  const analyses = new Map(analyzedLogs.map((analysis) => [analysis.log, analysis]));

  /** Only the current file must also open in DSH, so a `compat` finding does not count for the old one. */
  const assertValid = (log: LogEntry, role: 'current' | 'old'): AnalyzedLog => {
    const analysis = analyses.get(log);
    if (!analysis)
      throw createNotRedundantError(
        `the ${role} file cannot be read: ${analyzer.failures.get(log)?.message}`,
      );
    const finding = analysis.findings.find(
      ({ severity }) => severity === 'damage' || (role === 'current' && severity === 'compat'),
    );
    if (finding) throw createNotRedundantError(`the ${role} file needs a repair first. ${finding.message}`);
    if (analysis.identity?.id !== log.id || analysis.identity.version !== log.version)
      throw createNotRedundantError(
        `the header of the ${role} file does not match its path: expected session ${log.id}, format v${log.version}`,
      );
    return analysis;
  };

  const candidates: CleanupCandidate[] = [];
  const exclusions: CleanupExclusion[] = [];
  await processLogs(run, oldLogs, {
    async processLog(log) {
      const skipReason = checkNotInDatabase(log) ?? checkLiveWindow(run.context, log);
      if (skipReason) throw toError(skipReason);
      const currentLog = findCurrentLog(log);
      if (!currentLog)
        throw createNotRedundantError(
          `the session has no v${log.newestVersion} log with the same encoding (${log.encoding})`,
        );
      assertValid(currentLog, 'current');
      const { listed, identity, events } = assertValid(log, 'old');
      if (!(await analyzer.isContained(log, currentLog)))
        throw createNotRedundantError(
          `it holds conversation that the current file (v${currentLog.version}) lacks, as after a downgrade of DSH or an edit of the log`,
        );
      candidates.push({
        target: log,
        ...describeCandidate(log),
        evidence: [log, currentLog],
        resultFields: {
          title: listed?.title ?? undefined,
          cwd: identity?.cwd,
          eventsBefore: events,
          eventsAfter: 0,
        },
      });
      return true;
    },
    onFailure: (target, failure) => exclusions.push({ target, failure }),
  });
  if (!run.shouldApply) {
    const redundantLogs = new Set(candidates.map(({ target }) => target));
    const refusedLogs = new Set(
      exclusions.filter(({ failure }) => failure.reason === 'not-redundant').map(({ target }) => target),
    );
    const verdicts = oldLogs
      .filter((log) => redundantLogs.has(log) || refusedLogs.has(log))
      .map((log) => ({ log: getVerdictKey(log, findCurrentLog(log) ?? log), value: redundantLogs.has(log) }));
    await writeCacheEntries(run.context.home, VERDICTS, verdicts);
  }
  return { candidates, exclusions };
}
