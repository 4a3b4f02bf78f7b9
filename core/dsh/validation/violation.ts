/** The group of loader checks that each violation code belongs to. */
const RULE_BY_CODE = {
  'invalid-json': 'json',
  'invalid-envelope': 'envelope',
  'unexpected-seq': 'seq',
  'invalid-packed-row': 'packed',
  'obsolete-event': 'payload',
  'missing-model': 'payload',
  'invalid-message': 'payload',
  'invalid-tool-result': 'payload',
  'unexpected-surface-fields': 'surface',
  'invalid-surface-op': 'surface',
  'invalid-citations': 'surface',
  'replaced-range-missing': 'surface',
  'replaced-result-mismatch': 'surface',
  'replaced-events-uncited': 'surface',
  'invalid-stream': 'stream',
} as const;

export type ViolationCode = keyof typeof RULE_BY_CODE;

export interface Problem {
  readonly code: ViolationCode;
  /** A predicate whose subject is the row, such as "has no message". Contains no conversation text. */
  readonly description: string;
}

/** A reason for which DSH's loader rejects a row. Branch on `code` or `rule`, never on the text. */
export interface Violation extends Problem {
  readonly rule: (typeof RULE_BY_CODE)[ViolationCode];
  /** `description`, preceded by the event type in parentheses if the problem is specific to the type. */
  readonly message: string;
}

export const createProblem = (code: ViolationCode, description: string): Problem => ({ code, description });

export const createViolation = (problem: Problem, eventType?: string): Violation => ({
  ...problem,
  rule: RULE_BY_CODE[problem.code],
  message: eventType === undefined ? problem.description : `(${eventType}) ${problem.description}`,
});
