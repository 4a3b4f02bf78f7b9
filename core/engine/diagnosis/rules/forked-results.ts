/** The message id of a result for an unstarted call has a fixed form. In a fork's result it ends with the event's seq. */
import { getAnsweredCallId, getEventMessage } from '../model/row.ts';
import { createEventStage, type Rule, type StageFactory } from '../model/rule.ts';
import { hasNotStartedCode, isNotStartedResult, parseSyntheticId } from '../model/tool-results.ts';

const createStage: StageFactory = createEventStage((context) => (row) => {
  const { format, output, isMigrated } = context;
  const { event } = row;
  if (!hasNotStartedCode(event)) return true;
  const message = getEventMessage(event);
  const setId = (cause: string, seq: number): void => {
    const id = `${cause}-tool-result-${String(getAnsweredCallId(event))}-${seq}`;
    row.changed ||= message.id !== id;
    message.id = id;
  };

  const isForked = format.version >= 3 && String(message.id).startsWith('forked-tool-result-');
  const storedSeq = parseSyntheticId(event, isForked ? 'forked' : 'interrupted');
  const isAppended = event.surfaceOp === 'append';
  if (isForked && isNotStartedResult(event, format)) {
    if (isAppended && storedSeq !== row.seq)
      context.reportIrregularity(row, 'the id of a forked result has another seq');
    setId('forked', (isAppended ? undefined : output.getNewSeq(storedSeq)) ?? output.count);
  } else if (isForked || (isMigrated && format.version < 3 && storedSeq === undefined)) {
    context.reportIrregularity(row, 'the result of an unstarted call has an unexpected id');
    setId('interrupted', output.count);
  }
  return true;
});

export const forkedResultsRule = { findings: [], phase: 'references', createStage } satisfies Rule;
