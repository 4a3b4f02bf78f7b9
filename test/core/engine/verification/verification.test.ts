import { expect, test } from 'vitest';
import { assertRestoresOriginal } from '../../../../core/engine/verification/assert-restores.ts';
import { writeAndVerify } from '../../../../core/engine/verification/write-and-verify.ts';
import { openLogFile } from '../../../../core/dsh/log/log-file.ts';
import { readHeader } from '../../../../core/dsh/log/read-header.ts';
import { LogError } from '../../../../core/base/errors/failure.ts';
import { shrinkLog } from '../../../../core/engine/transform/shrink.ts';
import { createTaskControl } from '../../../../core/base/workers/control.ts';
import { drainGenerator } from '../../../../core/base/workers/messages.ts';
import { LogBuilder } from '../../../support/log-builder.ts';

const { path } = new LogBuilder()
  .addTurn((script) => {
    script.addDeltas('', ' ', 'Left', ' open', '!');
    script.addEvent('session/title', { title: 'T', messageSeqs: [script.addUserMessage()] });
  })
  .write({ parentSession: 'parent', seedLength: 65 });

/** Verifies the real transform's output after `corrupt` has changed it. */
function verifyCorrupted(corrupt: (text: string) => string, corruptUndo = (undo: Buffer) => undo) {
  using file = openLogFile({ file: path, encoding: 'zstd' });
  const headerLine = readHeader(file);
  const plan = {
    header: headerLine.header,
    source: file,
    join: true,
    target: undefined,
  } as const;
  const [shrinkResult, { verification }] = drainGenerator(
    shrinkLog(file, headerLine, true, createTaskControl()),
    (segments) =>
      writeAndVerify(
        Iterator.from(segments).map(({ text, undo }) => ({
          text: Buffer.from(corrupt(text.toString())),
          undo: corruptUndo(undo),
        })),
        plan,
      ),
  );
  assertRestoresOriginal(verification!, shrinkResult);
}

test('the real transform passes', () => {
  expect(() => verifyCorrupted((text) => text)).not.toThrow();
});

test.each([
  ['changes a letter', 'Hello', 'Hallo'],
  ['changes joined text', '"text":"Left open"', '"text":"Left shut"'],
  ['drops joined text', '"text":"Left open"', '"text":"Left"'],
  ['moves a first-token time', '"seq":3,"time":1040', '"seq":3,"time":1041'],
  ['points a reference elsewhere', '"messageSeqs":[10]', '"messageSeqs":[2]'],
  ['forgets to map a reference', '"messageSeqs":[10]', '"messageSeqs":[70]'],
  ['cites too few chunks', '"sourceEventSeqs":[3,4]', '"sourceEventSeqs":[3]'],
  ['leaves a gap in the seqs', '"turn/end","seq":13', '"turn/end","seq":14'],
  ["leaves a fork's seed length stale", '"seedLength":6', '"seedLength":65'],
  ['drops an event', /\{"type":"turn\/end".*\n/, ''],
])('a transform that %s is caught', (_, original, replacement) => {
  let isCorrupted = false;
  const corrupt = (text: string) => {
    isCorrupted ||= text.replace(original, replacement) !== text;
    return text.replace(original, replacement);
  };
  expect(() => verifyCorrupted(corrupt)).toThrow(LogError);
  expect(isCorrupted).toBe(true);
});

test('a transform that loses its undo block is caught', () => {
  expect(() =>
    verifyCorrupted(
      (text) => text,
      () => Buffer.alloc(0),
    ),
  ).toThrow(LogError);
});
