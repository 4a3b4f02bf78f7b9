import { expect, test } from 'vitest';
import { createTaskControl } from '../../../../core/base/workers/control.ts';
import { createPipeMemory } from '../../../../core/base/workers/pipe.ts';
import { type KeyedText, sendTexts, TextReceiver } from '../../../../core/engine/diagnosis/text-pipe.ts';

/** A block of `!` throws. The senders below use upper case, which shows where each block came from. */
const createText = (key: string, ...blocks: string[]): KeyedText => ({
  key,
  *generateBlocks() {
    for (const block of blocks) {
      if (block === '!') throw new Error(`${key} failed`);
      yield Buffer.from(block);
    }
  },
});

async function createReceiver(...texts: KeyedText[]) {
  const pipeEnd = { pipe: createPipeMemory(), control: createTaskControl() };
  await sendTexts(pipeEnd, texts);
  return new TextReceiver(pipeEnd);
}

const readText = (receiver: TextReceiver, text: KeyedText) =>
  Array.from(receiver.readBlocks(text), String).join('');

test('texts come from the pipe in order, and are generated after the last', async () => {
  using receiver = await createReceiver(createText('1', 'A', '', 'B'), createText('2'), createText('3', 'C'));
  expect(readText(receiver, createText('1', 'ab'))).toBe('AB');
  expect(readText(receiver, createText('2', 'x'))).toBe('');
  expect(readText(receiver, createText('3', 'c'))).toBe('C');
  expect(readText(receiver, createText('1', 'ab'))).toBe('ab');
});

test('a text with another key is not used, nor is any later one', async () => {
  using receiver = await createReceiver(createText('1', '"2"', 'A'), createText('2', 'B'));
  expect(readText(receiver, createText('2', 'b'))).toBe('b');
  expect(readText(receiver, createText('2', 'b'))).toBe('b');
});

test('a read that starts within another generates its own text', async () => {
  using receiver = await createReceiver(createText('1', 'A', 'B'));
  const text = createText('1', 'a', 'b');
  const reads = Array.from(receiver.readBlocks(text), (block) => `${block}:${readText(receiver, text)}`);
  expect(reads).toEqual(['A:ab', 'B:ab']);
});

test('after an error in the sender, the receiver continues at the same byte', async () => {
  using receiver = await createReceiver(createText('1', 'ABC', '!'));
  expect(readText(receiver, createText('1', 'ab', 'cd', 'e'))).toBe('ABCde');
});

test('an error in the sender is raised again by the receiver', async () => {
  using receiver = await createReceiver(createText('1', 'A', '!'));
  expect(() => readText(receiver, createText('1', 'a', '!'))).toThrow('1 failed');
});
