import type { ReleaseId } from '../../dsh/releases/index.ts';
import type {
  Diagnosis,
  FileResult,
  JobKind,
  JobResult,
  JobSummary,
  SessionRow,
  WithHome,
} from '../protocol/api.ts';
import { HomeIndex } from './home-index.ts';
import { summarizeJob } from './job-runner.ts';

export interface HomeFindings {
  readonly diagnoses: readonly WithHome<Diagnosis>[];
  readonly target: ReleaseId;
  /** Each log's entry of `HomeIndex.getSettledRevisions` at the time that it was checked. */
  readonly revisions: ReadonlyMap<string, string>;
}

/** The index of each home and the results of the latest jobs. Never persisted, because they contain titles. */
export class ResultCache {
  scannedAt: number | null = null;
  checkedAt: number | null = null;
  lastResult: JobSummary | null = null;
  revision = 0;
  readonly cancelledKinds = new Set<JobKind>();
  readonly findingsByHome = new Map<string, HomeFindings>();
  /** The results of the latest cleanup preview, by home. */
  readonly cleanPreviews = new Map<string, readonly FileResult[]>();
  readonly #indexes = new Map<string, HomeIndex>();

  getIndex(home: string): HomeIndex {
    return this.#indexes.getOrInsertComputed(home, () => new HomeIndex());
  }

  /** Drops what is known of every home that is not in `homes`, because it was removed or unmounted. */
  retainHomes(homes: readonly string[]): void {
    for (const [home, { inventory }] of this.#indexes) {
      if (homes.includes(home)) continue;
      this.#indexes.delete(home);
      this.findingsByHome.delete(home);
      this.cleanPreviews.delete(home);
      if (inventory) this.revision++;
    }
  }

  listSessions(homes: readonly string[]): SessionRow[] {
    return homes.flatMap((home) => [...this.getIndex(home).rows.values()]);
  }

  listFindings(homes: readonly string[]): WithHome<Diagnosis>[] {
    return homes.flatMap((home) => this.findingsByHome.get(home)?.diagnoses ?? []);
  }

  recordJob(result: JobResult): void {
    const { kind, trigger, outcome, finishedAt } = result;
    if (trigger === 'user' && outcome === 'cancelled') this.cancelledKinds.add(kind);
    else if (outcome === 'done') this.cancelledKinds.delete(kind);
    if (kind === 'scan' && trigger === 'user' && outcome === 'done') this.scannedAt = finishedAt;
    if (kind === 'doctor') this.checkedAt = outcome === 'done' ? finishedAt : null;
    if (result.runs.length > 0) this.lastResult = summarizeJob(result);
    this.revision++;
  }
}
