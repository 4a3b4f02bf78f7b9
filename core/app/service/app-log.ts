import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ignoreNotFound } from '../../base/errors/system-errors.ts';
import type { AppState, JobSummary, Notice } from '../protocol/app-state.ts';
import { createErrorTrace, type ErrorTrace } from '../protocol/error-trace.ts';

export const MAX_APP_LOG_BYTES = 512 * 1024;

/** No member holds free text, so that a message, a title or a path cannot be logged. */
export type AppLogEntry =
  | ({ readonly event: 'start' } & Pick<AppState, 'version' | 'shell'>)
  | { readonly event: 'stop' | 'notification-failed' }
  | ({ readonly event: 'job' } & Pick<
      JobSummary,
      'kind' | 'trigger' | 'dryRun' | 'outcome' | 'statusCounts' | 'skipCounts'
    >)
  | ({ readonly event: 'notice' } & Pick<Notice, 'kind'>)
  | ({ readonly event: 'error'; readonly source: ErrorSource } & ErrorTrace)
  | {
      readonly event: 'process-gone';
      /** Electron's codes, such as `GPU` and `oom`. */
      readonly type: string;
      readonly reason: string;
      readonly exitCode: number;
    };

export type ErrorSource =
  NodeJS.UncaughtExceptionOrigin | 'launch' | 'service' | 'job' | 'api' | 'login-item' | 'page' | 'page-load';

/**
 * The application log, in JSON Lines. Writes are synchronous, so that a crash is recorded before the process exits.
 * No file stays open, so the app and `dsh-vacuum ui` can both append and rotate, also on Windows.
 */
export class AppLog {
  readonly path: string;
  readonly #rotatedPath: string;

  constructor(configDirectory: string) {
    this.path = join(configDirectory, 'logs', 'app.log');
    this.#rotatedPath = join(configDirectory, 'logs', 'app.old.log');
  }

  /** Never throws. */
  write(entry: AppLogEntry): void {
    const line = JSON.stringify({ t: new Date().toISOString(), pid: process.pid, ...entry });
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      appendFileSync(this.path, `${line}\n`, { mode: 0o600 });
      if (statSync(this.path).size >= MAX_APP_LOG_BYTES) renameSync(this.path, this.#rotatedPath);
    } catch {
      // An unwritable log must not fail the operation that is being logged.
    }
  }

  writeError(source: ErrorSource, error: unknown): void {
    this.write({ event: 'error', source, ...createErrorTrace(error) });
  }

  writeJob({ kind, trigger, dryRun, outcome, statusCounts, skipCounts }: JobSummary): void {
    this.write({ event: 'job', kind, trigger, dryRun, outcome, statusCounts, skipCounts });
  }

  /** Oldest first, including the rotated file. */
  async readLastLines(lineCount: number): Promise<string[]> {
    const texts = await Promise.all(
      [this.#rotatedPath, this.path].map((path) => ignoreNotFound(readFile(path, 'utf8'))),
    );
    return texts.join('').split('\n').filter(Boolean).slice(-lineCount);
  }
}
