/** A developer message that adds tools names, in `headerSeq`, an earlier request header that defines each of them once. */
import { filterObjects, isObject, type JsonObject, toObject } from '../../../base/bytes/json.ts';
import { type EventRow, getEventMessage, updateEventData } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';

function listDefinedTools(header: JsonObject): Set<unknown> {
  const definitions = Map.groupBy(filterObjects(header.tools), ({ name }) => name);
  const isComplete = ([tool, duplicate]: JsonObject[]): boolean =>
    !duplicate && typeof tool?.description === 'string' && isObject(tool.parameters);
  return new Set(
    definitions
      .entries()
      .filter(([, tools]) => isComplete(tools))
      .map(([name]) => name),
  );
}

const createStage: StageFactory = createEventStage((context) => {
  const toolsByHeaderSeq = new Map<unknown, Set<unknown>>();
  let latestTools = new Set<unknown>();

  const registerHeader = ({ seq, event }: EventRow): void => {
    const tools = listDefinedTools(toObject(event.data.header));
    // Most headers repeat the tools of the previous one, and share its set.
    if (tools.symmetricDifference(latestTools).size > 0) latestTools = tools;
    toolsByHeaderSeq.set(seq, latestTools);
  };

  const repairMessage = (row: EventRow): void => {
    const message = getEventMessage(row.event);
    const blocks = filterObjects(message.content);
    const additions = blocks.filter(({ type }) => type === 'tool-addition');
    const countDefined = (seq: unknown): number =>
      additions.filter(({ toolName }) => toolsByHeaderSeq.get(seq)?.has(toolName)).length;
    const { headerSeq: storedSeq } = row.event.data;
    const hasValidHeader =
      additions.length > 0 ? countDefined(storedSeq) === additions.length : storedSeq === undefined;
    if (hasValidHeader && !additions.some((block) => 'tool' in block)) return;

    context.reportIrregularity(row, 'developer/message does not name the header that defines its tools');
    const headerSeq = [...toolsByHeaderSeq.keys(), storedSeq].reduce((best, seq) =>
      countDefined(seq) >= countDefined(best) ? seq : best,
    );
    for (const block of additions) delete block.tool;
    message.content = blocks.filter(
      ({ type, toolName }) => type !== 'tool-addition' || toolsByHeaderSeq.get(headerSeq)?.has(toolName),
    );
    updateEventData(row, { headerSeq: countDefined(headerSeq) > 0 ? headerSeq : undefined });
    row.changed = true;
  };

  return (row) => {
    if (!context.format.eventTypes.has('developer/message')) return true;
    if (row.type === 'request/header') registerHeader(row);
    if (row.type === 'developer/message') repairMessage(row);
    return true;
  };
});

export const toolAdditionsRule = {
  findings: [],
  phase: 'structure',
  requires: 'rebuild',
  createStage,
} satisfies Rule;
