import { getEffects } from '../../../dsh/releases/index.ts';
import type { DefectClass } from '../../../dsh/releases/release.ts';
import type { Finding, FindingKind, Loss, Remedy, Severity } from './findings.ts';

export type LocalizedText = Readonly<Record<'en' | 'zh-CN', string>>;

/** The defaults and texts of one finding kind. */
export interface FindingDefinition {
  /** Public: scripts match on it. */
  readonly kind: FindingKind;
  readonly severity: Severity;
  /** Undefined if no release is affected. */
  readonly defectClass: DefectClass | undefined;
  readonly remedy: Remedy;
  readonly loss: Loss;
  /** The start of `Finding.message`: an English sentence without its period. */
  readonly message: string;
  /** The plain-language text that the window shows. */
  readonly description: LocalizedText;
}

export const defineFinding = (definition: FindingDefinition): FindingDefinition => definition;

/** The values of one occurrence. They override the defaults of its definition. */
export interface FindingDetails
  extends
    Partial<Pick<Finding, 'remedy' | 'loss' | 'subject' | 'place' | 'unverifiedRows'>>,
    Partial<Pick<FindingDefinition, 'defectClass'>> {
  /** Appended to the message after a colon. Defaults to `subject`. */
  readonly detail?: string;
}

export function createFinding(definition: FindingDefinition, details: FindingDetails = {}): Finding {
  const { kind, severity, remedy, loss, message } = definition;
  const {
    defectClass,
    detail = details.subject,
    ...overrides
  } = { defectClass: definition.defectClass, ...details };
  return {
    kind,
    severity,
    effects: getEffects(defectClass),
    place: {},
    count: 1,
    remedy,
    loss,
    ...overrides,
    message: detail === undefined ? `${message}.` : `${message}: ${detail}.`,
  };
}

const SEVERITIES: readonly Severity[] = ['damage', 'compat', 'note'];
export const breaksSessionList = ({ effects }: Finding): boolean =>
  Object.values(effects).includes('breaks-list');
const getSeverityRank = (finding: Finding): number =>
  breaksSessionList(finding) ? -1 : SEVERITIES.indexOf(finding.severity);

export const sortBySeverity = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((a, b) => getSeverityRank(a) - getSeverityRank(b));
