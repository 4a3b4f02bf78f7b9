/** DSH refuses `surfaceOp` and `sourceEventSeqs` on an event type that it knows as log-only. */
import { LogError } from '../../../base/errors/failure.ts';
import { EXTRA_MEMBER } from '../model/common-findings.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const SURFACE_KEYS = ['surfaceOp', 'sourceEventSeqs'] as const;

const createStage: StageFactory = createEventStage(({ collector, format }, { compat }) => (row) => {
  const { type, event, line } = row;
  for (const key of SURFACE_KEYS) {
    if (event[key] === undefined || format.surfaceRoles.has(type) || !format.eventTypes.has(type)) continue;
    // A newer DSH may have added the type to the surface, so only a compat repair may remove the field.
    if (!compat)
      throw new LogError(
        'future-version',
        `line ${line} has ${key} on ${type}, which only repair --compat removes`,
      );
    collector.addFindingAt(row, EXTRA_MEMBER, { subject: `${type}:${key}`, defectClass: 'unknown-content' });
    row.changed = Reflect.deleteProperty(event, key);
  }
  return true;
});

export const surfaceFieldsRule = { findings: [], phase: 'content', createStage } satisfies Rule;
