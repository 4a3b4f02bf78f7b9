import type { Diagnosis, Finding, Remedy, Severity } from '../../core/app/protocol/api.ts';

const REMEDIES_OUTSIDE_REPAIR: readonly Remedy[] = ['none', 'vacuum', 'move'];

export const listRepairableFindings = ({ findings }: Diagnosis): Finding[] =>
  findings.filter(({ remedy }) => !REMEDIES_OUTSIDE_REPAIR.includes(remedy));

export const canRepair = (log: Diagnosis, severity: Severity): boolean =>
  !log.inDatabase && listRepairableFindings(log).some((finding) => finding.severity === severity);
