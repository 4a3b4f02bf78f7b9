/** Detects a wrong file name, directory or encoding, and duplicate logs. */
import { realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import { encodeProjectDirectoryName, encodeSessionDirectoryName } from '../../dsh/format/directory-names.ts';
import { type Encoding, formatGenerationName } from '../../dsh/format/versions.ts';
import type { LogEntry } from '../../dsh/home/logs.ts';
import { createFinding, type FindingDefinition } from '../../engine/diagnosis/model/finding-definitions.ts';
import type { Finding } from '../../engine/diagnosis/model/findings.ts';
import {
  DUPLICATE_FOLDER,
  MISPLACED_FOLDER,
  MIXED_ENCODINGS,
  VERSION_MISMATCH,
} from '../../engine/diagnosis/rules/paths.ts';
import type { AnalyzedLog, LogAnalyzer } from './log-analyzer.ts';
import type { RenamedProject } from './project-directories.ts';

/** The findings about a log's path. */
export interface PathProblem {
  readonly findings: readonly Finding[];
  /** The expected path. Undefined for a duplicate that must be quarantined. */
  readonly renamedTo?: string;
}

type Identified = AnalyzedLog & Required<Pick<AnalyzedLog, 'identity'>>;

export const isUnrepairable = ({ findings }: { findings: readonly Finding[] }): boolean =>
  findings.some(({ severity, remedy }) => severity === 'damage' && remedy === 'quarantine');

/** DSH is set to one encoding for the whole home. The default wins a tie. */
export function detectHomeEncoding(logs: readonly LogEntry[]): Encoding {
  if (logs.every(({ encoding }) => encoding === 'zstd')) return 'zstd';
  const countDirectories = (encoding: Encoding): number =>
    new Set(logs.filter((log) => log.encoding === encoding).map(({ path }) => posix.dirname(path))).size;
  return countDirectories('plain') > countDirectories('zstd') ? 'plain' : 'zstd';
}

/** Returns the name of the directory under `sessions/` that contains `log`. */
export const getActualProjectName = ({ path }: LogEntry): string => path.split('/')[1] ?? '';

export function createRenamedProjectFinding({ directory }: RenamedProject): Finding {
  const detail = `its cwd is missing, and the project seems to have been renamed${directory ? ` to ${directory}` : ''}`;
  return createFinding(MISPLACED_FOLDER, { subject: directory, detail, remedy: 'move' });
}

export class PathChecker {
  readonly #home: string;
  readonly #encoding: Encoding;
  readonly #analyzer: LogAnalyzer;
  #renamedProjects: ReadonlyMap<LogEntry, RenamedProject> = new Map();

  constructor(home: string, encoding: Encoding, analyzer: LogAnalyzer) {
    this.#home = home;
    this.#encoding = encoding;
    this.#analyzer = analyzer;
  }

  isAtExpectedPath({ log, identity }: AnalyzedLog): boolean {
    return identity !== undefined && log.path === this.#getExpectedPath({ log, identity });
  }

  /** A log in `renamedProjects` stays in its project directory, because its header names a missing one. */
  async findPathProblems(
    analyzedLogs: readonly AnalyzedLog[],
    renamedProjects: ReadonlyMap<LogEntry, RenamedProject>,
  ): Promise<Map<LogEntry, PathProblem>> {
    this.#renamedProjects = renamedProjects;
    const result = new Map<LogEntry, PathProblem>();
    const usable = analyzedLogs.filter(
      (analyzed): analyzed is Identified => analyzed.identity !== undefined && !isUnrepairable(analyzed),
    );
    const compareCopies = (a: Identified, b: Identified): number =>
      Number(this.isAtExpectedPath(b)) - Number(this.isAtExpectedPath(a)) ||
      Number(a.identity.isIdentityInferred ?? false) - Number(b.identity.isIdentityInferred ?? false) ||
      b.identity.version - a.identity.version ||
      b.events - a.events ||
      (a.log.path < b.log.path ? -1 : 1);
    const logsBySession = Map.groupBy(usable, ({ identity }) => identity.id);
    for await (const session of iterateWithYield([...logsBySession.values()])) {
      const primary = session.sort(compareCopies)[0] as Identified;
      for (const copies of Map.groupBy(session, ({ identity }) => identity.version).values()) {
        // A copy whose header names another project cannot share a directory with the session's other files.
        const retained = await this.#selectMostCompleteCopy(
          copies.filter(
            ({ identity }) => getProjectDirectoryName(identity) === getProjectDirectoryName(primary.identity),
          ),
        );
        for (const copy of copies) {
          if (copy !== retained) result.set(copy.log, await this.#reportDuplicate(copy, retained ?? primary));
          else if (!this.isAtExpectedPath(copy)) result.set(copy.log, this.#reportRename(copy));
        }
      }
    }
    return result;
  }

  /** Returns the first copy, unless another contains its whole conversation and more. */
  async #selectMostCompleteCopy([first, ...others]: readonly Identified[]): Promise<Identified | undefined> {
    let best = first;
    for (const other of others) {
      if (!best || (await this.#analyzer.isContained(other.log, best.log))) continue;
      if (await this.#analyzer.isContained(best.log, other.log)) best = other;
    }
    return best;
  }

  async #reportDuplicate(copy: Identified, retained: Identified): Promise<PathProblem> {
    const isCovered = await this.#analyzer.isContained(copy.log, retained.log);
    const [definition = DUPLICATE_FOLDER] =
      posix.dirname(copy.log.path) === posix.dirname(retained.log.path)
        ? [...this.#listPathFaults(copy), ...this.#listPathFaults(retained)]
        : [];
    const subject = retained.log.path;
    const detail = isCovered ? `all of it is in ${subject}` : `it differs from ${subject}, which is kept`;
    return {
      findings: [
        createFinding(definition, {
          subject,
          detail,
          remedy: 'quarantine',
          loss: isCovered ? 'nothing' : 'file',
        }),
      ],
    };
  }

  #reportRename(copy: Identified): PathProblem {
    const subject = this.#getExpectedPath(copy);
    return {
      renamedTo: subject,
      findings: this.#listPathFaults(copy).map((definition) =>
        createFinding(definition, { subject, detail: `it belongs at ${subject}` }),
      ),
    };
  }

  #listPathFaults(copy: Identified): FindingDefinition[] {
    const { log, identity } = copy;
    const faults: [FindingDefinition, boolean][] = [
      [MIXED_ENCODINGS, log.encoding !== this.#encoding],
      [VERSION_MISMATCH, log.version !== identity.version],
      [MISPLACED_FOLDER, posix.dirname(log.path) !== posix.dirname(this.#getExpectedPath(copy))],
    ];
    return faults.flatMap(([definition, isFault]) => (isFault ? [definition] : []));
  }

  #getExpectedPath({ log, identity }: Pick<Identified, 'log' | 'identity'>): string {
    const actual = posix.dirname(log.path);
    const projectName = this.#renamedProjects.has(log)
      ? getActualProjectName(log)
      : getProjectDirectoryName(identity);
    const expected = `sessions/${projectName}/${encodeSessionDirectoryName(identity.id)}`;
    const directory = expected === actual || this.#isSameDirectory(expected, actual) ? actual : expected;
    return `${directory}/${formatGenerationName({ version: identity.version, encoding: this.#encoding })}`;
  }

  /** Like DSH, accepts two paths that resolve to one directory, as on a case-insensitive file system. */
  #isSameDirectory(a: string, b: string): boolean {
    try {
      return realpathSync.native(join(this.#home, a)) === realpathSync.native(join(this.#home, b));
    } catch {
      return false;
    }
  }
}

const getProjectDirectoryName = ({ cwd }: Identified['identity']): string => encodeProjectDirectoryName(cwd);
