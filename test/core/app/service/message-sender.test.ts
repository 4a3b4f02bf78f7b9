import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createApiClient } from '../../../../core/app/protocol/client.ts';
import { createMessageSender, iterateJsonPieces } from '../../../../core/app/service/message-sender.ts';

function connectClient() {
  const parts: string[] = [];
  const states: unknown[] = [];
  let deliverPart: (part: string) => void;
  createApiClient(
    { post: () => undefined, onMessage: (listener) => (deliverPart = listener) },
    { stateChanged: (state) => void states.push(state), showView: () => undefined },
  );
  const sendMessage = createMessageSender((part) => {
    parts.push(part);
    deliverPart(part);
  });
  return {
    parts,
    states,
    sendState: (state: object) => sendMessage({ t: 'q', m: 'stateChanged', a: [state] }),
  };
}

test('the pieces of any value join to its JSON', () => {
  const values = fc.anything({ stringUnit: 'binary', maxKeys: 4 });
  const property = fc.property(
    fc.oneof(values, fc.array(values, { minLength: 99, maxLength: 202 })),
    (value) => {
      expect([...iterateJsonPieces({ value })].join('')).toBe(JSON.stringify({ value }));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a long message arrives whole, in bounded parts, before a later short one', async () => {
  const { parts, states, sendState } = connectClient();
  const offer = {
    logs: Array.from({ length: 20_000 }, (_, index) => ({ path: `+会话 ${index}`.padEnd(60) })),
  };
  await Promise.all([
    sendState({ revision: 1, offer, queue: null }),
    sendState({ revision: 2, offer: null }),
  ]);
  await expect
    .poll(() => states)
    .toEqual([
      { revision: 1, offer, queue: null },
      { revision: 2, offer: null, queue: null },
    ]);
  expect(Math.max(...parts.map(({ length }) => length))).toBeLessThan(64 * 1024);
});
