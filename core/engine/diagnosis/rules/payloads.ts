/** A migration refuses unknown fields, missing fields and unexpected values in an event's `data`. */
import { toObject } from '../../../base/bytes/json.ts';
import { toSafeIdentifier } from '../../../dsh/format/identifier.ts';
import { getMigratedPayloadSchemas } from '../../../dsh/releases/schemas/migrated-payloads.ts';
import { EXTRA_MEMBER, MIGRATION_REFUSED } from '../model/common-findings.ts';
import type { FindingCollector } from '../model/finding-collector.ts';
import type { EventRow } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';
import {
  findFirstIssue,
  fixIssue,
  getIssueKeys,
  getValueAt,
  type PayloadFix,
} from '../model/payload-fixes.ts';
import { UNKNOWN_SOURCE } from './unknown-source.ts';

/** Bounds the work per event: each fix costs another validation of the whole event. */
const MAX_FIXES = 300;

/** Events that hold no text and that the model never sees. One that cannot be completed is dropped. */
const DISPENSABLE_TYPES: ReadonlySet<string> = new Set([
  'llm/retry',
  'session/title-llm-request',
  'web/deepseek-search-llm-request',
]);

function formatSubject({ type }: EventRow, keys: readonly PropertyKey[]): string | undefined {
  const path = keys.filter((key) => typeof key === 'string').join('.');
  return toSafeIdentifier(path ? `${type}:${path}` : type);
}

function reportFix(collector: FindingCollector, row: EventRow, keys: PropertyKey[], fix: PayloadFix): void {
  const subject = formatSubject(row, keys);
  if (fix === 'extra-field') collector.addFindingAt(row, EXTRA_MEMBER, { subject });
  else if (fix === 'source') {
    const source = getValueAt(row.event.data, keys.slice(0, keys.indexOf('source') + 1));
    collector.addFindingAt(row, UNKNOWN_SOURCE, { subject: toSafeIdentifier(toObject(source).plugin) });
  } else {
    const problem = {
      'missing-field': 'is missing',
      'invalid-value': 'has an invalid value',
      block: 'has an invalid block, which a repair converts to text',
    }[fix];
    collector.addFindingAt(row, MIGRATION_REFUSED, {
      subject,
      detail: `${subject ?? 'a field'} ${problem}`,
      remedy: 'rewrite',
      loss: fix === 'missing-field' ? 'nothing' : 'metadata',
    });
  }
}

const createStage: StageFactory = createEventStage(({ collector, target, header }) => {
  const schemas = getMigratedPayloadSchemas(target, header.version);
  return (row) => {
    const schema = schemas.get(row.type);
    if (!schema) return true;
    const { data } = row.event;
    let previousPath: string | undefined;
    for (let fixCount = 0; ; fixCount++) {
      const issue = findFirstIssue(schema, data);
      if (!issue) return true;
      const keys = getIssueKeys(issue);
      const fix = fixCount < MAX_FIXES ? fixIssue(schema, data, issue) : undefined;
      if (!fix) {
        const isDropped = DISPENSABLE_TYPES.has(row.type);
        const remedy = isDropped
          ? ({ remedy: 'rewrite', loss: 'metadata' } as const)
          : { remedy: 'none' as const };
        collector.addFindingAt(row, MIGRATION_REFUSED, { subject: formatSubject(row, keys), ...remedy });
        return !isDropped;
      }
      row.changed = true;
      // Completing one field may take several fixes.
      if (keys.join() !== previousPath) reportFix(collector, row, keys, fix);
      previousPath = keys.join();
    }
  };
});

export const payloadsRule = {
  findings: [],
  phase: 'content',
  requires: 'compat',
  isMigrationOnly: true,
  createStage,
} satisfies Rule;
