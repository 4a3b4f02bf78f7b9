import { expect, test } from 'vitest';
import { indexSpans } from '../../../../core/engine/conversation/frame-index.ts';
import { readLastMessages } from '../../../../core/engine/conversation/last-messages.ts';
import { openSessionLog } from '../../../../core/engine/conversation/open-log.ts';
import { createDeltaRow, createLog, createReplyRow, createTextContent, createUserRow } from './rows.ts';

test('reads the spans of a reply with many fragments a constant number of times', async () => {
  const fragments = Array.from({ length: 17_000 }, () => createDeltaRow('x'.repeat(400)));
  const reply = createReplyRow(createTextContent('x'.repeat(5e6)));
  let chunkCount = 0;
  const logRef = createLog([createUserRow('q'), ...fragments, reply], { container: 'plain' });
  using openLog = openSessionLog(logRef, () => chunkCount++);
  const log = await indexSpans(openLog);
  expect(Array.from(readLastMessages(log, 50).messages, ({ kind }) => kind)).toEqual(['user', 'assistant']);
  // The page and the count each take up to two passes, and the output one.
  expect(chunkCount / log.spans.length).toBeLessThan(6);
});
