/** The retries of one step, provider and policy count up from 1 under one id. Each starts at most once. */
import { isName, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { isLegacyRow } from '../../../dsh/format/events.ts';
import { BAD_EVENT } from '../model/common-findings.ts';
import { type EventRow, updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

const createStage: StageFactory = createEventStage((context) => {
  let provider: unknown;
  /** The latest retry of each chain in the current step. */
  const chains = new Map<string, { retryId: unknown; retry: number }>();
  const usedIds = new Set<unknown>();
  /** The fields that `llm/retry-started` must have, by the id and number that the retry has in the input. */
  const scheduled = new Map<string, JsonObject>();

  const getStoredKey = ({ event: { data } }: EventRow): string => JSON.stringify([data.retryId, data.retry]);

  const setFields = (row: EventRow, fields: JsonObject): void => {
    const key = Object.keys(fields).find((name) => row.event.data[name] !== fields[name]);
    if (key) context.reportIrregularity(row, `${row.type} has an unexpected ${key}`);
    updateEventData(row, fields);
  };

  const chooseChainId = ({ seq, event }: EventRow): unknown => {
    const { retryId } = event.data;
    if (context.format.fragments === 'events' && isLegacyRow(event)) return undefined;
    return isName(retryId) && !usedIds.has(retryId) ? retryId : `repaired-retry-${seq}`;
  };

  const scheduleRetry = (row: EventRow): boolean => {
    const { turn, step, policyKey, provider: storedProvider } = row.event.data;
    // A retry before any request header cannot name that header's provider.
    if (provider === undefined && storedProvider !== undefined) return false;
    const chainKey = JSON.stringify([provider, policyKey]);
    const latest = chains.get(chainKey);
    const current = {
      retryId: latest ? latest.retryId : chooseChainId(row),
      retry: (latest?.retry ?? 0) + 1,
    };
    chains.set(chainKey, current);
    usedIds.add(current.retryId);
    scheduled.set(getStoredKey(row), { ...current, turn, step });
    setFields(row, { ...current, provider });
    return true;
  };

  const startRetry = (row: EventRow): boolean => {
    const fields = scheduled.get(getStoredKey(row));
    scheduled.delete(getStoredKey(row));
    // The token meter of every release reads the coordinates.
    if (row.turn === undefined)
      context.collector.addUnexplainedFinding(row, BAD_EVENT, { detail: `${row.type} has no turn` });
    if (fields) setFields(row, fields);
    return fields?.retryId !== undefined;
  };

  return (row) => {
    const { type, event } = row;
    if (type === 'request/header') provider = toObject(toObject(event.data.header).config).provider;
    if (type === 'step/start' || type === 'turn/start') chains.clear();
    const isValid =
      type === 'llm/retry' ? scheduleRetry(row) : type !== 'llm/retry-started' || startRetry(row);
    if (!isValid) context.collector.reportDiscardedRow(row);
    return isValid;
  };
});

export const retriesRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
