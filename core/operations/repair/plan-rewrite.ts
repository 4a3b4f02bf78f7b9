/** Decides which findings of a log a repair acts on, and how the log is rewritten. */
import { isExplicitSelection } from '../../dsh/home/select.ts';
import type { Finding } from '../../engine/diagnosis/model/findings.ts';
import type { RepairOptions } from '../../engine/diagnosis/model/rule.ts';
import type { DiagnosedLog, DoctorRequest } from '../doctor/check-home.ts';
import { isUnrepairable } from '../doctor/path-checker.ts';

export interface RepairScope extends DoctorRequest {
  /** Also adapt content that is not damaged but that the target refuses. */
  readonly compat?: boolean;
}

/** `rebuild` restores the exact bytes from parity. `repair` runs the rules with `options`. */
export type RewritePlan =
  { readonly kind: 'rebuild' } | { readonly kind: 'repair'; readonly options: RepairOptions };

/** Whether a repair acts on `finding` in a selected log. */
export function isRequested({ severity, remedy }: Finding, scope: RepairScope): boolean {
  if (severity === 'damage') return remedy !== 'move';
  if (severity === 'compat') return scope.compat === true && remedy === 'rewrite';
  return (remedy === 'trim' || remedy === 'rewrite') && isExplicitSelection(scope);
}

/** Returns undefined if the log's content stays as it is. */
export function planRewrite(diagnosed: DiagnosedLog, scope: RepairScope): RewritePlan | undefined {
  const findings = diagnosed.findings.filter(
    (finding) =>
      finding.remedy !== 'rename' &&
      (diagnosed.isSelected || finding.severity === 'damage') &&
      isRequested(finding, scope),
  );
  if (findings.length === 0 || isUnrepairable(diagnosed)) return undefined;
  if (findings.every(({ remedy }) => remedy === 'rebuild')) return { kind: 'rebuild' };
  const compat = findings.some(({ severity }) => severity === 'compat');
  const replacesSurrogates = findings.some(({ kind }) => kind === 'lone-surrogate');
  const rebuild = diagnosed.needsRebuild === true || compat || replacesSurrogates;
  return { kind: 'repair', options: { compat, rebuild, replacesSurrogates } };
}
