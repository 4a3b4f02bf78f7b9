import { expect, test } from 'vitest';
import { getFormatters } from '../../core/app/protocol/i18n/formatters.ts';
import { describeJob } from '../../renderer/results/describe.ts';

type Job = Parameters<typeof describeJob>[1];

function describeInEnglish(job: Partial<Omit<Job, 'totals'>>, totals: Partial<Job['totals']>) {
  const defaults = { kind: 'vacuum', trigger: 'user', dryRun: false, outcome: 'done', statusCounts: {} };
  const allTotals = { files: totals.changed ?? 0, changed: 0, failed: 0, savedBytes: 0, ...totals };
  const text = describeJob(getFormatters('en'), { ...defaults, ...job, totals: allTotals } as Job);
  return text.replaceAll('\u00a0', ' ');
}

test('an interrupted scheduled run says that it resumes, and what it changed', () => {
  expect(
    describeInEnglish({ trigger: 'schedule', outcome: 'dsh-running' }, { changed: 1, savedBytes: 2000 }),
  ).toBe(
    'Not finished, because DSH may be running. A scheduled run resumes by itself. Freed 2 kB from 1 session.',
  );
});

test('a repair counts its quarantines separately', () => {
  expect(
    describeInEnglish({ kind: 'repair', statusCounts: { repaired: 1, quarantined: 2 } }, { changed: 3 }),
  ).toBe('Repaired 1 file. The original is kept. Moved 2 items to quarantine.');
});

test('an approval with a cleanup separates the bytes freed now from those in the trash', () => {
  const statusCounts = { vacuumed: 1, trashed: 2, removed: 1 };
  expect(describeInEnglish({ statusCounts }, { changed: 4, savedBytes: 2000, trashedBytes: 5000 })).toBe(
    'Vacuumed 1 session. Cleaned up 3 items. Freed 2 kB. 5 kB is freed when the trash is emptied.',
  );
});
