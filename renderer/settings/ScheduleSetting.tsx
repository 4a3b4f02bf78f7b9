import { type ReactNode, useState } from 'react';
import { useFormatters } from '../i18n/use-formatters.ts';
import { useAppState } from '../state/app-state.ts';
import { Setting } from './Setting.tsx';
import { useSave } from './use-save.ts';

const MONDAY_FIRST = [1, 2, 3, 4, 5, 6, 0];

const formatTimeOfDay = ({ hour, minute }: { hour: number; minute: number }): string =>
  [hour, minute].map((part) => String(part).padStart(2, '0')).join(':');

export function ScheduleSetting(): ReactNode {
  const { t, formatWeekday } = useFormatters();
  const schedule = useAppState((state) => state.settings.schedule);
  const { saveError, save } = useSave();
  const [draftTime, setDraftTime] = useState<string>();
  const savedTime = formatTimeOfDay(schedule);

  /** The value of a time input is complete or empty, so every change can be saved at once. */
  function changeTime(time: string): void {
    setDraftTime(time);
    const [hour, minute] = time.split(':').map(Number);
    if (minute !== undefined) void save({ schedule: { hour, minute } });
  }

  const problem = draftTime === '' ? t('settings.timeMissing', { time: savedTime }) : undefined;
  return (
    <Setting name={t('settings.name.schedule')} problem={problem} saveError={saveError}>
      {(control) => (
        <>
          <select
            {...control}
            aria-label={t('settings.day')}
            value={schedule.dayOfWeek}
            onChange={(event) => void save({ schedule: { dayOfWeek: Number(event.target.value) } })}
          >
            {MONDAY_FIRST.map((day) => (
              <option key={day} value={day}>
                {formatWeekday(day)}
              </option>
            ))}
          </select>
          <input
            type="time"
            required
            aria-label={t('settings.time')}
            aria-describedby={control['aria-describedby']}
            aria-invalid={problem !== undefined}
            value={draftTime ?? savedTime}
            onChange={(event) => changeTime(event.target.value)}
            onBlur={() => draftTime && setDraftTime(undefined)}
          />
        </>
      )}
    </Setting>
  );
}
