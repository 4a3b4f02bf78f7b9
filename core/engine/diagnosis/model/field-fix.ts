/** Checks and corrects fields that a release refuses in an event that is otherwise well-formed. */
import type { FormatDefinition } from '../../../dsh/format/definition.ts';
import type { LogEvent } from '../../../dsh/format/events.ts';
import type { DefectClass } from '../../../dsh/releases/release.ts';
import { INVALID_FIELD } from './common-findings.ts';
import type { Loss } from './findings.ts';
import { createEventStage, type StageFactory } from './rule.ts';

export interface FieldFix {
  /** The event types that have the field. */
  readonly types: readonly string[];
  /** The field's name in the finding's `subject`. */
  readonly field: string;
  /** The first format version in which the field can be invalid. */
  readonly minVersion: number;
  /** Whether DSH 0.1.5 checks the field too, when it opens a v3 log. */
  readonly isCheckedInV3?: boolean;
  /** Defaults to `nothing`. */
  readonly loss?: Loss;
  /** Returns whether the field was invalid and has been corrected. */
  readonly apply: (event: LogEvent, format: FormatDefinition) => boolean;
}

/** Builds a stage that applies those of `fixes` that the target release requires. */
export const createFieldStage = (fixes: readonly FieldFix[]): StageFactory =>
  createEventStage((context) => {
    const { collector, format } = context;
    const getDefectClass = ({ isCheckedInV3 }: FieldFix): DefectClass =>
      isCheckedInV3 && format.version >= 3 ? 'invalid-events' : collector.strictDefectClass;
    const requiredFixes = fixes.filter(
      (fix) => format.version >= fix.minVersion && context.isRefused(getDefectClass(fix)),
    );
    const fixesByType = new Map(
      [...format.eventTypes].map((type) => [
        type,
        requiredFixes.filter(({ types }) => types.includes(type as string)),
      ]),
    );
    return (row) => {
      for (const fix of fixesByType.get(row.type) ?? []) {
        if (!fix.apply(row.event, format)) continue;
        row.changed = true;
        collector.addFindingAt(row, INVALID_FIELD, {
          subject: `${row.type}:${fix.field}`,
          defectClass: getDefectClass(fix),
          loss: fix.loss ?? 'nothing',
        });
      }
      return true;
    };
  });
