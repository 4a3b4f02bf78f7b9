import { writeRichLog } from '../../../support/rich-log.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { createTempHome } from '../../../support/homes.ts';

/** Thresholds that the small sample logs pass, and no start delay or minimum interval. */
export const NO_THRESHOLD_SETTINGS = { minChunkRows: 1, minRatio: 0, startDelayMs: 0, minIntervalMs: 0 };

export function createHomeWithSessions(sessions: number) {
  const home = createTempHome();
  for (let seed = 1; seed <= sessions; seed++) makeLog(home, 'small', { seed, title: `Secret plan ${seed}` });
  return home;
}

/** A state file by which the weekly run of `home` is overdue. */
export const createOverdueState = (home: string) => ({
  version: 1,
  started: true,
  homes: { [home]: { booking: { timetable: '0 3:0', dueAt: Date.now() - 1000 } } },
});

export const writeV4Log = (home: string, seed: number) =>
  writeRichLog(home, seed, {
    version: 4,
    turns: 4,
    words: 150,
    fork: false,
    unfinished: false,
    rowsPerFrame: 1,
  });
