import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { RunReport } from '../../core/base/errors/records.ts';
import { runRestore, type RestoreRequest } from '../../core/operations/restore/run-restore.ts';
import { runVacuum, type VacuumRequest } from '../../core/operations/vacuum/run-vacuum.ts';
import { createTestContext, type ContextOverrides } from './context.ts';
import { computeTreeSize } from './homes.ts';

export const vacuumHome = (home: string, request: Partial<VacuumRequest> = {}, context?: ContextOverrides) =>
  runVacuum(createTestContext(home, context), { shouldApply: true, ...request });

/** `vacuumHome` without the saving thresholds and the per-run limit. */
export const vacuumAll = (home: string, request: Partial<VacuumRequest> = {}, context?: ContextOverrides) =>
  vacuumHome(home, { all: true, ...request }, context);

export const restoreHome = (
  home: string,
  request: Partial<RestoreRequest> = {},
  context?: ContextOverrides,
) => runRestore(createTestContext(home, context), { shouldApply: true, ...request });

export const listStatuses = ({ files }: RunReport) => files.map(({ status }) => status);

/** Asserts that the outcome is `done` and that every log has one of `statuses`. */
export function assertStatuses(report: RunReport, ...statuses: string[]) {
  assert.equal(report.outcome, 'done', report.message);
  assert.notEqual(report.files.length, 0, `The report lists no log; expected ${statuses.join(' or ')}`);
  const unexpectedResults = report.files.filter(({ status }) => !statuses.includes(status));
  assert.deepEqual(
    unexpectedResults.map(({ id, status, message }) => `${id}: ${status}: ${message}`),
    [],
  );
  return report;
}

/** Vacuums `home` and returns (size of the logs + all added files) / (size of the logs before). */
export async function measureVacuumRatio(home: string) {
  const logBytes = computeTreeSize(join(home, 'sessions'));
  const otherBytes = computeTreeSize(home) - logBytes;
  assertStatuses(await vacuumAll(home), 'vacuumed', 'below-threshold');
  return (computeTreeSize(home) - otherBytes) / logBytes;
}
