/** A session's own `subagent/catalog` entries are complete, and repeat no `childId` or `name`. */
import { isCount, type JsonObject } from '../../../base/bytes/json.ts';
import { type EventRow, updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

/** The valid modes, indexed by the entry's `version`. */
const MODES: readonly (readonly unknown[])[] = [
  ['continuable', 'one-shot'],
  ['continuable', 'one-shot', 'unknown'],
  ['external'],
  ['continuable', 'external'],
];
const NAMED_ENTRY_VERSION = 3;
const NAME_PATTERN = /^(?!lead$)[a-z][a-z0-9-]{0,31}$/;

const createStage: StageFactory = createEventStage((context) => {
  const childIds = new Set<unknown>();
  const names = new Set<unknown>();
  const maxVersion = context.format.version >= 4 ? NAMED_ENTRY_VERSION : NAMED_ENTRY_VERSION - 1;

  /** Returns the nearest valid values of the checked fields. */
  const getValidFields = ({ seq, time, event: { data } }: EventRow): JsonObject => {
    const isSupported =
      isCount(data.version) && data.version <= maxVersion && MODES[data.version]?.includes(data.mode);
    const mode = MODES.flat().includes(data.mode) ? data.mode : 'unknown';
    const version = isSupported ? data.version : mode === 'external' ? 2 : 1;
    const defaultLabel = mode === 'continuable' ? data.childId : undefined;
    const isValidName =
      !names.has(data.name) &&
      (version !== NAMED_ENTRY_VERSION || (typeof data.name === 'string' && NAME_PATTERN.test(data.name)));
    return {
      version,
      mode,
      label: typeof data.label === 'string' ? data.label : defaultLabel,
      childCreatedAt: isCount(data.childCreatedAt) ? data.childCreatedAt : Math.max(time, 0),
      name: isValidName ? data.name : `subagent-${seq}`,
    };
  };

  return (row) => {
    if (row.type !== 'subagent/catalog' || context.format.version < 3) return true;
    const { data } = row.event;
    if (context.isInherited(row)) return true;
    if (typeof data.childId !== 'string' || childIds.has(data.childId)) {
      context.collector.reportDiscardedRow(row, 'subagent/catalog has a missing or duplicate childId');
      return false;
    }
    const fields = getValidFields(row);
    const key = Object.keys(fields).find((name) => fields[name] !== data[name]);
    if (key) context.reportIrregularity(row, `subagent/catalog has an invalid or duplicate ${key}`);
    updateEventData(row, fields);
    childIds.add(data.childId);
    if (data.name !== undefined) names.add(data.name);
    return true;
  };
});

export const subagentCatalogRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
