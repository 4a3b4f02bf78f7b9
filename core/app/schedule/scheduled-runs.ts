import type { WeeklySchedule } from '../../store/settings/schema.ts';

export const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

/** The next weekly run of one home. It is stored as `booking` in state.json, so it survives sleep and shutdown. */
export interface ScheduledRun {
  /** The `WeeklySchedule` that `dueAt` was computed from, serialized. */
  readonly timetable: string;
  readonly dueAt: number;
}

/**
 * Returns the first weekly slot after `time`, in the local time zone. A 02:30 that daylight saving time skips
 * resolves to 03:30, whereas a node-schedule recurrence rule would skip that week.
 */
function findNextSlot(time: number, { dayOfWeek, hour, minute }: WeeklySchedule): number {
  const timeZone = Temporal.Now.timeZoneId();
  const today = Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(timeZone).toPlainDate();
  // Sunday is 0 in the settings and 7 in Temporal.
  const date = today.add({ days: (dayOfWeek - today.dayOfWeek + 7) % 7 });
  const getSlot = (weeks: number): number =>
    date.add({ weeks }).toZonedDateTime({ timeZone, plainTime: { hour, minute } }).epochMilliseconds;
  return getSlot(0) > time ? getSlot(0) : getSlot(1);
}

function createScheduledRun(afterTime: number, schedule: WeeklySchedule): ScheduledRun {
  return {
    timetable: `${schedule.dayOfWeek} ${schedule.hour}:${schedule.minute}`,
    dueAt: findNextSlot(afterTime, schedule),
  };
}

/** Returns `storedRun` if it is overdue or still matches `schedule`, and otherwise a run at the next slot. */
export function resolveScheduledRun(
  storedRun: ScheduledRun | null,
  schedule: WeeklySchedule,
  now: number,
): ScheduledRun {
  if (storedRun && storedRun.dueAt <= now) return storedRun;
  const nextRun = createScheduledRun(now, schedule);
  // A `dueAt` this far ahead was computed while the clock was wrong.
  if (!storedRun || storedRun.dueAt > now + 2 * WEEK_MS) return nextRun;
  return storedRun.timetable === nextRun.timetable ? storedRun : nextRun;
}

/** `completedRun` covers every missed slot. If its own slot recurs after a time zone change, that is skipped. */
export function scheduleNextRun(
  completedRun: ScheduledRun,
  schedule: WeeklySchedule,
  now: number,
): ScheduledRun {
  const nextRun = createScheduledRun(now, schedule);
  const isSameSlot =
    nextRun.timetable === completedRun.timetable && nextRun.dueAt < completedRun.dueAt + WEEK_MS / 2;
  return isSameSlot ? createScheduledRun(nextRun.dueAt, schedule) : nextRun;
}
