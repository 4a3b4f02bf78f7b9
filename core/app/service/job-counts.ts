import { countBy } from 'es-toolkit';
import type { FileResult } from '../../base/errors/records.ts';
import { isChange } from '../../store/run-log/results.ts';
import type { JobSummary } from '../protocol/api.ts';

export function countResults(
  files: readonly FileResult[],
  missingCount = 0,
): Pick<JobSummary, 'statusCounts' | 'skipCounts'> {
  const reasons = files.flatMap((file) => (isChange(file) ? [] : (file.reason ?? [])));
  const skipCounts: Partial<Record<(typeof reasons)[number], number>> = countBy(reasons, (reason) => reason);
  if (missingCount > 0) skipCounts['session-missing'] = (skipCounts['session-missing'] ?? 0) + missingCount;
  return { statusCounts: countBy(files, ({ status }) => status), skipCounts };
}
