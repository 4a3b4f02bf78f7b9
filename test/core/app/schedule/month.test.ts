import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { parseLocalTime, SimulatedHost, DAY, HOUR, MINUTE } from './simulated-host.ts';

let host: SimulatedHost;

// The default slot is Sunday at 03:00. Sundays in March 2026: 1, 8, 15, 22 and 29, when the clocks go forward.
beforeEach(() => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  host = new SimulatedHost('2026-03-02 09:00');
});

afterEach(async () => {
  await host.shutDown();
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test('a month of sleep, restarts, clock changes and DSH gives one run a week', async () => {
  await host.launch();
  await host.runUntil('2026-03-08 03:10');

  // The clock is set back over the slot that has just been served.
  host.jumpTo('2026-03-08 02:00');
  await host.runUntil('2026-03-14 23:00');

  // System sleep spans the slot, and no resume event follows.
  host.jumpTo('2026-03-16 08:00');
  await host.runUntil('2026-03-20 12:00');

  // DSH is open through the slot, and through a restart of the app.
  host.dshRunning = true;
  await host.runUntil('2026-03-22 05:00');
  expect(host.schedule.wait?.reason).toBe('dsh-running');
  await host.shutDown();
  await host.launch();
  await host.runUntil('2026-03-22 18:00');
  host.dshRunning = false;
  host.userActive = true;
  await host.runUntil('2026-03-22 18:30');
  expect(host.schedule.wait?.reason).toBe('user-active');
  host.userActive = false;
  await host.runUntil('2026-03-28 20:00');

  // Switched off through the slot and the change to daylight saving time.
  await host.shutDown();
  host.jumpTo('2026-03-30 07:00');
  await host.launch();
  expect(host.schedule.wait?.reason).toBe('start-delay');
  await host.runUntil('2026-04-05 12:00');

  expect(host.runTimes).toEqual([
    '2026-03-08 03:00',
    expect.stringMatching(/^2026-03-16 08:(0\d|1[0-5])$/),
    '2026-03-22 18:30',
    '2026-03-30 07:00',
    '2026-04-05 03:00',
  ]);
  expect(host.runs[3]!.time).toBe(parseLocalTime('2026-03-30 07:00:20'));
  expect(host.schedule.nextRunAt).toBe(parseLocalTime('2026-04-12 03:00'));
});

test('processes are listed only when nothing else delays a due run', async () => {
  await host.launch();
  await host.runUntil('2026-03-08 02:59');
  await host.shutDown();
  host.jumpTo('2026-03-08 04:00');
  await host.launch();
  expect(host.schedule.wait).toEqual({ reason: 'start-delay', until: parseLocalTime('2026-03-08 04:00:20') });
  expect(host.dshPollCount).toBe(0);
});

test('a run that has waited a week is reported once, also across a restart', async () => {
  host.dshRunning = true;
  await host.launch();
  host.jumpTo('2026-03-15 02:30');
  await host.runUntil('2026-03-15 02:59');
  expect(host.schedule.isOverdue).toBe(false);
  await host.runUntil('2026-03-15 03:05');
  await host.shutDown();
  host.jumpTo('2026-03-25 09:00');
  await host.launch();
  await host.runUntil('2026-03-25 09:05');
  expect(host.schedule.isOverdue).toBe(true);
  expect(host.overdueTimes).toEqual(['2026-03-15 03:00']);
});

test('five missed weeks cause one catch-up run', async () => {
  await host.launch();
  host.jumpTo('2026-04-07 10:00');
  await host.runUntil('2026-04-11 10:00');
  expect(host.overdueTimes).toEqual([]);
  expect(host.runs).toHaveLength(1);
});

test('a catch-up run just before the next slot delays that slot by minIntervalMs', async () => {
  await host.launch();
  host.jumpTo('2026-03-15 00:45');
  await host.runUntil('2026-03-15 04:00');
  expect(host.schedule.wait?.reason).toBe('min-interval');
  await host.runUntil('2026-03-16 00:00');
  expect(host.runTimes).toEqual(['2026-03-15 01:00', '2026-03-15 07:00']);
});

test('a run that DSH interrupts stays due, and starts again when DSH closes', async () => {
  host.duringRun = () => !(host.dshRunning = true);
  await host.launch();
  await host.runUntil('2026-03-08 03:02');
  expect(host.schedule).toMatchObject({ wait: { reason: 'dsh-running' }, lastRunAt: null });
  host.duringRun = () => true;
  host.dshRunning = false;
  await host.runUntil('2026-03-09 00:00');
  expect(host.runTimes).toEqual(['2026-03-08 03:02']);
});

test('a run refused for no visible reason is tried every ten minutes, not in a loop', async () => {
  host.duringRun = vi.fn(() => false);
  await host.launch();
  await host.runUntil('2026-03-08 03:35');
  expect(host.duringRun).toHaveBeenCalledTimes(4);
});

test('a clock that was years ahead for a while does not skip the following weeks', async () => {
  await host.launch();
  host.jumpTo('2031-01-01 00:00');
  await host.runUntil('2031-01-01 01:00');
  host.jumpTo('2026-03-03 09:00');
  await host.runUntil('2026-03-16 00:00');
  expect(host.runTimes.slice(1)).toEqual(['2026-03-08 03:00', '2026-03-15 03:00']);
});

test('a westward time zone change does not repeat the same slot', async () => {
  await host.launch();
  vi.stubEnv('TZ', 'America/Los_Angeles');
  await host.runUntil('2026-03-16 00:00');
  expect(host.runTimes).toEqual(['2026-03-07 18:00', '2026-03-15 03:00']);
});

test('a time of day that daylight saving time skips still gets its run', async () => {
  host.jumpTo('2026-03-27 09:00');
  host.settings = { ...host.settings, schedule: { dayOfWeek: 0, hour: 2, minute: 30 } };
  await host.launch();
  await host.runUntil('2026-04-06 00:00');
  expect(host.runTimes).toEqual(['2026-03-29 03:30', '2026-04-05 02:30']);
});

test('a new day and time apply at once, and keep a run that is due', async () => {
  await host.launch();
  await host.changeSettings({ schedule: { dayOfWeek: 3, hour: 12, minute: 30 } });
  host.dshRunning = true;
  await host.runUntil('2026-03-04 13:00');
  await host.changeSettings({ schedule: { dayOfWeek: 5, hour: 1, minute: 0 } });
  host.dshRunning = false;
  await host.runUntil('2026-03-10 00:00');
  expect(host.runTimes).toEqual(['2026-03-04 13:00', '2026-03-06 01:00']);
});

test('while off or paused there is no timer; a pause postpones a run, switching off drops it', async () => {
  await host.launch();
  await host.pause(true);
  expect(vi.getTimerCount()).toBe(0);
  await host.runUntil('2026-03-10 10:00');
  await host.pause(false);
  await host.changeSettings({ enabled: false });
  expect(vi.getTimerCount()).toBe(0);
  await host.runUntil('2026-03-18 10:00');
  await host.changeSettings({ enabled: true });
  await host.runUntil('2026-03-19 10:00');
  expect(host.runTimes).toEqual(['2026-03-10 10:00']);
});

test('the app and `ui` together run each home once', async () => {
  await host.launch(['/a', '/b']);
  await host.launch(['/b', '/c']);
  await host.runUntil('2026-03-16 00:00');
  expect(host.runs.flatMap(({ homes }) => homes).sort()).toEqual(['/a', '/a', '/b', '/b', '/c', '/c']);
});

test('no slot is lost or run twice in a random month', async () => {
  const slots = Array.from({ length: 20 }, (_, week) => new Date(2026, 2, 8 + 7 * week, 3).getTime());
  const countSlotsUntil = (time: number) => slots.filter((slot) => slot <= time).length;
  const period = fc.record({
    of: fc.constantFrom('idle', 'sleep', 'shutdown', 'dsh', 'typing'),
    length: fc.integer({ min: 1, max: (6 * DAY) / MINUTE }).map((minutes) => minutes * MINUTE),
  });

  const property = fc.asyncProperty(fc.array(period, { minLength: 8, maxLength: 14 }), async (periods) => {
    await host.shutDown();
    host = new SimulatedHost('2026-03-02 09:00');
    host.duringRun = () => (!host.dshRunning && !host.userActive) || expect.unreachable();
    await host.launch();
    for (const { of, length } of periods) {
      host.dshRunning = of === 'dsh';
      host.userActive = of === 'typing';
      if (of === 'shutdown') await host.shutDown();
      // The last hour is enough to see a wait, and a poll every half minute for days is slow.
      if (of !== 'idle') host.jumpTo(Date.now() + length);
      if (of === 'shutdown') await host.launch();
      if (of === 'dsh' || of === 'typing') await host.runUntil(Date.now() + HOUR);
      if (of !== 'idle') continue;
      const expectedSlotCount = countSlotsUntil(Date.now() + length);
      await host.runUntil(Date.now() + length + 7 * HOUR);
      expect(countSlotsUntil(host.runs.at(-1)?.time ?? 0)).toBeGreaterThanOrEqual(expectedSlotCount);
    }
    const served = host.runs.map(({ time }) => countSlotsUntil(time));
    expect(served).toEqual([...new Set(served)].filter(Boolean));
  });
  await fc.assert(property, { seed: 1, numRuns: 15 });
});
