import type { RunReport } from '../../base/errors/records.ts';
import { iterateWithYield } from '../../base/workers/iterate-with-yield.ts';
import type { Diagnosis } from '../../engine/diagnosis/model/findings.ts';
import { performRun } from '../runner/perform-run.ts';
import type { RunContext } from '../../transaction/guard/context.ts';
import { checkHome, createStrayDiagnosis, type DoctorRequest, toDiagnosis } from './check-home.ts';

/** Changes no log, and works while DSH runs. */
export function runDoctor(context: RunContext, request: DoctorRequest = {}): Promise<RunReport<Diagnosis>> {
  return performRun<Diagnosis>(context, { operation: 'doctor', shouldApply: false }, async (run) => {
    const { diagnosedLogs, strayLogs } = await checkHome(run, request);
    for (const stray of strayLogs) run.reportResult(createStrayDiagnosis(stray, request.target));
    for await (const diagnosed of iterateWithYield(diagnosedLogs))
      if (diagnosed.isSelected) run.reportResult(toDiagnosis(diagnosed));
  });
}
