import type { Settings } from '../../store/settings/schema.ts';
import type { Wait } from '../protocol/app-state.ts';

const RETRY_AFTER_MS = 10 * 60_000;

export interface StartTimes {
  readonly now: number;
  readonly launchedAt: number;
  readonly lastRunAt: number | null;
  /** When a run was last blocked by a cause that cannot be polled. */
  readonly refusedAt: number | null;
}

/** Returns the delay of a due run that ends last, or null if none is in effect. */
export function getTimedWait(
  { now, launchedAt, lastRunAt, refusedAt }: StartTimes,
  { startDelayMs, minIntervalMs }: Pick<Settings, 'startDelayMs' | 'minIntervalMs'>,
): Wait | null {
  const delays = [
    ['min-interval', lastRunAt, minIntervalMs],
    ['start-delay', launchedAt, startDelayMs],
    ['retry', refusedAt, RETRY_AFTER_MS],
  ] as const;
  // A `startTime` in the future means that the clock was set back, and must not delay the run.
  const waits = delays.flatMap(([reason, startTime, durationMs]) =>
    startTime !== null && startTime <= now && now < startTime + durationMs
      ? [{ reason, until: startTime + durationMs }]
      : [],
  );
  return waits.sort((a, b) => b.until - a.until)[0] ?? null;
}
