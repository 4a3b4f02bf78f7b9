/** Finds the content and path problems of the selected sessions. */
import { existsSync } from 'node:fs';
import type { FileStatus } from '../../base/errors/records.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { PLUGIN_ORIGINAL_SUFFIX } from '../../dsh/home/plugin-files.ts';
import { type Selection, selectItems } from '../../dsh/home/select.ts';
import { findStrayLogs, type StrayLog } from '../../dsh/home/stray-logs.ts';
import { DEFAULT_TARGET, type ReleaseId } from '../../dsh/releases/index.ts';
import { createFinding, sortBySeverity } from '../../engine/diagnosis/model/finding-definitions.ts';
import type { Diagnosis, Finding } from '../../engine/diagnosis/model/findings.ts';
import { PLUGIN_LEFTOVERS, STRAY_FILE } from '../../engine/diagnosis/rules/paths.ts';
import { createFileResult, createInaccessibleResult } from '../../store/run-log/results.ts';
import type { Run } from '../../transaction/guard/run.ts';
import { type AnalyzedLog, LogAnalyzer } from './log-analyzer.ts';
import {
  createRenamedProjectFinding,
  detectHomeEncoding,
  getActualProjectName,
  isUnrepairable,
  PathChecker,
  type PathProblem,
} from './path-checker.ts';
import { ProjectDirectories, type RenamedProject } from './project-directories.ts';
import { filterFindingsByTarget } from './target-findings.ts';

export interface DoctorRequest extends Selection {
  /** The release that must open the sessions. Defaults to the newest. */
  readonly target?: ReleaseId;
}

/** An analyzed log, including the findings about its path. */
export interface DiagnosedLog extends AnalyzedLog, PathProblem {
  /** False for a log that is analyzed only because it is another copy of a selected one. */
  readonly isSelected: boolean;
  readonly target: ReleaseId;
  readonly isCwdMissing: boolean;
}

export interface HomeCheck {
  readonly diagnosedLogs: readonly DiagnosedLog[];
  readonly strayLogs: readonly StrayLog[];
}

/** Reports the logs that cannot be analyzed and returns the rest. `mayChange` selects the findings that the run acts on. */
export async function checkHome(
  run: Run<Diagnosis>,
  request: DoctorRequest,
  mayChange?: (finding: Finding) => boolean,
): Promise<HomeCheck> {
  const { home } = run.context;
  const { target = DEFAULT_TARGET } = request;
  const { logs, inaccessibleEntries } = run.listing;
  const strays = await findStrayLogs(home);
  const selected = new Set(selectItems([...logs, ...inaccessibleEntries, ...strays], request));
  const analyzer = new LogAnalyzer(run, target);
  const pathChecker = new PathChecker(home, detectHomeEncoding(logs), analyzer);
  // A cached analysis may avoid a read, but is never the basis of a write or of its dry run.
  const canUseCached = (cached: AnalyzedLog): boolean =>
    (!run.shouldApply || pathChecker.isAtExpectedPath(cached)) &&
    !cached.findings.some((finding) => mayChange?.(finding));

  const analyzedLogs = await analyzer.analyzeLogs(
    logs.filter((log) => selected.has(log)),
    canUseCached,
  );
  const ids = new Set(analyzedLogs.flatMap(({ log, identity }) => [log.id, identity?.id]));
  const otherCopies = logs.filter((log) => !selected.has(log) && ids.has(log.id));
  if (otherCopies.length > 0) analyzedLogs.push(...(await analyzer.analyzeLogs(otherCopies, canUseCached)));
  const projects = new ProjectDirectories();
  const renamedProjects = new Map<LogEntry, RenamedProject>();
  for await (const { log, identity } of iterateWithYield(analyzedLogs)) {
    const project = await projects.findRenamedProject(identity?.cwd, getActualProjectName(log));
    if (project) renamedProjects.set(log, project);
  }
  // After a stop some logs are unread, so a duplicate could be mistaken for the only copy.
  const pathProblems = run.isStopped
    ? new Map<LogEntry, PathProblem>()
    : await pathChecker.findPathProblems(analyzedLogs, renamedProjects);

  for (const entry of inaccessibleEntries)
    if (selected.has(entry)) run.reportResult({ ...createInaccessibleResult(entry), findings: [] });
  for (const [log, failure] of analyzer.failures)
    if (selected.has(log)) run.reportResult(createFileResult(log, { ...failure, findings: [] }));
  const diagnosedLogs: DiagnosedLog[] = [];
  for await (const analyzed of iterateWithYield(analyzedLogs)) {
    const { log } = analyzed;
    const pathProblem = pathProblems.get(log);
    const version = analyzed.identity?.version ?? log.version;
    const generation = pathProblem ? { version, newestVersion: version } : log;
    const contentFindings = filterFindingsByTarget(analyzed.findings, target, generation);
    const renamedProject = pathProblem && isUnrepairable(pathProblem) ? undefined : renamedProjects.get(log);
    const isCwdMissing = await projects.isMissing(analyzed.identity?.cwd);
    const findings = sortBySeverity([
      ...(renamedProject ? [createRenamedProjectFinding(renamedProject)] : []),
      ...(pathProblem?.findings ?? []),
      ...contentFindings,
      ...findPluginLeftovers(log),
    ]);
    diagnosedLogs.push({
      ...analyzed,
      ...pathProblem,
      findings,
      target,
      isCwdMissing,
      isSelected: selected.has(log),
    });
  }
  return { diagnosedLogs, strayLogs: strays.filter((stray) => selected.has(stray)) };
}

function findPluginLeftovers({ path, file, hasPluginOriginal }: LogEntry): Finding[] {
  const suffixes = [
    hasPluginOriginal && PLUGIN_ORIGINAL_SUFFIX,
    existsSync(`${file}.vacuum-tmp`) && '.vacuum-tmp',
  ];
  return suffixes.flatMap((suffix) =>
    suffix ? createFinding(PLUGIN_LEFTOVERS, { subject: path + suffix }) : [],
  );
}

function getStatus(findings: readonly Finding[]): FileStatus {
  const [worst] = findings;
  if (worst?.severity === 'damage') return 'damaged';
  if (worst?.severity === 'compat') return 'incompatible';
  return findings.some(({ kind }) => kind === 'oversized') ? 'oversized' : 'healthy';
}

export function toDiagnosis({
  log,
  findings,
  listed,
  identity,
  events,
  remembered,
  target,
  isCwdMissing,
}: DiagnosedLog): Diagnosis {
  const counts = { eventsBefore: events, eventsAfter: events };
  return createFileResult(log, {
    status: getStatus(findings),
    title: listed?.title ?? undefined,
    cwd: identity?.cwd,
    ...counts,
    findings,
    remembered,
    target,
    ...(isCwdMissing && { cwdMissing: true }),
  });
}

export const createStrayDiagnosis = (stray: StrayLog, target = DEFAULT_TARGET): Diagnosis =>
  createFileResult(stray, { status: 'damaged', findings: [createFinding(STRAY_FILE)], target });
