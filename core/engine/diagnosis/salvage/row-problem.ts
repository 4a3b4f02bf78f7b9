import { isCount, type JsonObject } from '../../../base/bytes/json.ts';
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import { PACKED_LISTS } from '../../../dsh/format/events.ts';
import type { RowValidator } from '../../../dsh/validation/row-validator.ts';
import {
  createProblem,
  type Problem,
  type Violation,
  type ViolationCode,
} from '../../../dsh/validation/violation.ts';
import type { FindingDetails } from '../model/finding-definitions.ts';
import { FIRST_ADDED_SEQ } from '../model/row.ts';
import { findShapeProblem, isPayloadTolerated } from '../model/event-shape.ts';

/** Violations that a stage of the pipeline reports and repairs. */
const PIPELINE_CODES = new Set<ViolationCode | undefined>([
  'replaced-range-missing',
  'replaced-result-mismatch',
]);

/** Describes the first fault of `json` in isolation. Unknown content is a fault only if `validator` rejects it. */
export const findRowProblem = (
  json: JsonObject,
  validator: RowValidator,
  format: FormatDefinition,
): string | undefined =>
  findViolation(json, validator, format)?.description ?? findShapeProblem(json, format);

/** Overrides the defect class for a row whose only problem is a payload that some loaders do not check. */
export function classifyRowProblem(
  json: JsonObject,
  validator: RowValidator,
  format: FormatDefinition,
): Pick<FindingDetails, 'defectClass'> {
  const violation = findViolation(json, validator, format);
  const isUncheckedRecord = format.version >= 4 && violation?.code === 'invalid-stream';
  if (violation && !isUncheckedRecord) return {};
  if (format.version < 3) return { defectClass: 'migration-violation' };
  if (isPayloadTolerated(json, format)) return { defectClass: undefined };
  return { defectClass: 'relationship-violation' };
}

/** Validates the row in isolation. The pipeline checks its relations to other rows. */
function findViolation(
  json: JsonObject,
  validator: RowValidator,
  format: FormatDefinition,
): Problem | undefined {
  const seq = PACKED_LISTS.has(json.type) ? json.seq0 : json.seq;
  if (!isCount(seq) || seq >= FIRST_ADDED_SEQ) return createProblem('invalid-envelope', 'has no valid seq');
  validator.nextSeq = seq;
  validator.surface.nodes.length = 0;
  const violation = validator.checkRow(json);
  // The `surface-fields` rule handles known event types only.
  if (violation?.code === 'unexpected-surface-fields' && format.eventTypes.has(json.type)) return undefined;
  return PIPELINE_CODES.has(violation?.code) || isTolerated(violation, json) ? undefined : violation;
}

/** DSH skips an ignorable event that it does not know, whatever it carries. */
export const isTolerated = (
  violation: Violation | undefined,
  { ignorable }: { ignorable?: unknown },
): boolean => violation?.rule === 'surface' && ignorable === true;
