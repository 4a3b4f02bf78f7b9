import { mapWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { FileResult } from '../../base/errors/records.ts';
import { getJournalPath, type PastRun as LoggedRun, readRuns } from '../../store/run-log/run-log.ts';
import { getRunLogPath } from '../../store/settings/locations.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import type { PastRun } from '../protocol/api.ts';
import { readRevision } from './read-revision.ts';
import { countResults } from './job-counts.ts';

const MAX_FILES_PER_RUN = 100;

export type RunSummary = Omit<PastRun, 'restorable'>;

const summarizeRun = (run: LoggedRun): RunSummary => ({
  ...run,
  ...countResults(run.files),
  files: run.files.slice(0, MAX_FILES_PER_RUN),
  fileCount: run.files.length,
});

const readHistoryRevision = ({ home, settings, env }: RunContext): string =>
  [getJournalPath(home), getRunLogPath(home, settings, env)].map(readRevision).join();

/**
 * The past runs of each home. The files are parsed again only when they change, so paging is cheap. A run may list
 * every log of its home, so only the one that is being paged is retained whole.
 */
export class RunHistory {
  readonly #entries = new Map<string, { readonly revision: string; readonly runs: readonly RunSummary[] }>();
  #pagedRun: { readonly key: string; readonly files: readonly FileResult[] } | undefined;

  /** Newest first. */
  async listRuns(context: RunContext): Promise<readonly RunSummary[]> {
    const { home, settings, env } = context;
    const revision = readHistoryRevision(context);
    const cached = this.#entries.get(home);
    if (cached?.revision === revision) return cached.runs;
    this.#pagedRun = undefined;
    const runs = await mapWithYield(await readRuns(home, settings, env), summarizeRun);
    this.#entries.set(home, { revision, runs });
    return runs;
  }

  async listFiles(context: RunContext, runId: string): Promise<readonly FileResult[]> {
    const { home, settings, env } = context;
    const key = [home, runId, readHistoryRevision(context)].join('\n');
    if (this.#pagedRun?.key === key) return this.#pagedRun.files;
    const files = (await readRuns(home, settings, env)).find(({ run }) => run === runId)?.files ?? [];
    this.#pagedRun = { key, files };
    return files;
  }
}
