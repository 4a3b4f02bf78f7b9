import { writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../../../core/base/bytes/byte-writer.ts';
import { JsonCursor } from '../../../../core/base/bytes/json-cursor.ts';
import { DeltaRow, writeDeltaRow } from '../../../../core/dsh/format/delta-row.ts';
import { FragmentBuffer } from '../../../../core/dsh/format/fragment-buffer.ts';
import { walkFrames } from '../../../../core/dsh/log/frames.ts';
import { readLineBlocks } from '../../../../core/dsh/log/line-blocks.ts';
import { openLogFile } from '../../../../core/dsh/log/log-file.ts';
import { LogError } from '../../../../core/base/errors/failure.ts';
import { skipConsecutiveSeqs, writeSeqs } from '../../../../core/engine/transform/seq-list.ts';
import { createColumns, encodeBlock } from '../../../../core/engine/transform/undo-block.ts';
import { UndoReader } from '../../../../core/engine/transform/undo-reader.ts';
import { UndoWriter } from '../../../../core/engine/transform/undo-writer.ts';
import { StreamJoiner, StreamSplitter } from '../../../../core/engine/transform/streams.ts';
import { WRITTEN_BLOCK_FORMAT } from '../../../../core/store/history/undo-record.ts';
import { createTempDirectory } from '../../../support/homes.ts';
import { compressFrame, toLines } from '../../../support/log-file.ts';
import { generateRichRows } from '../../../support/rich-log.ts';

const edits = fc.array(
  fc.record({
    offset: fc.nat(),
    deleteCount: fc.nat(2),
    insertedBytes: fc.array(fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"\\,0-u[]{} '))), {
      maxLength: 2,
    }),
  }),
  { maxLength: 3 },
);

const applyEdits = (bytes: Buffer, changes): Buffer =>
  changes.reduce(
    (result, { offset, deleteCount, insertedBytes }) =>
      Buffer.from([...result].toSpliced(offset % result.length, deleteCount, ...insertedBytes)),
    bytes,
  );

const lines = [1, 2, 3].flatMap((seed) =>
  generateRichRows(seed)
    .slice(1)
    .map((row) => toLines([row])),
);

test('a row that the delta scanner accepts parses to the same values as JSON and round-trips byte for byte', () => {
  const row = new DeltaRow();
  let acceptedCount = 0;
  const property = fc.property(
    fc.constantFrom(...lines.filter((line) => /-chunks|-delta/.test(line))),
    edits,
    (line, changes) => {
      const bytes = applyEdits(Buffer.from(line), changes);
      if (!row.scanRow(bytes, 0)) return;
      acceptedCount++;
      const { seq, seq0, data } = JSON.parse(bytes.toString('utf8', 0, row.end));
      const texts = data.texts ?? data.args ?? [data.chunk.text ?? data.chunk.argumentsDelta];
      expect([row.seq, row.fragments.count]).toEqual([seq ?? seq0, texts.length]);
      expect(JSON.parse(`"${row.fragments.text.getView().toString()}"`)).toBe(texts.join(''));
      const output = new ByteWriter();
      writeDeltaRow(output, row.identity, row.fragments, { ...row, from: 0, to: texts.length });
      expect(output.getView().equals(bytes.subarray(0, row.end))).toBe(true);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 8000 });
  expect(acceptedCount).toBeGreaterThan(1000);
});

test('the string scanner accepts exactly the strings that JSON.parse accepts', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab !#[]"\\\n\x1f\x7fé中😀'), maxLength: 24 });
  const verdicts = new Set<boolean>();
  const property = fc.property(text, edits, (value, changes) => {
    const bytes = applyEdits(Buffer.from(`${JSON.stringify(value)}    `), changes.slice(0, 1));
    const cursor = new JsonCursor().moveTo(bytes, 0);
    const isAccepted = cursor.scanString();
    const isStringPrefix = (end: number) => {
      try {
        return bytes[0] === 0x22 && typeof JSON.parse(bytes.toString('latin1', 0, end)) === 'string';
      } catch {
        return false;
      }
    };
    const expectedEnd = [...bytes.keys()].map((index) => index + 1).find(isStringPrefix);
    expect(isAccepted ? cursor.offset : undefined).toBe(expectedEnd);
    verdicts.add(isAccepted);
  });
  fc.assert(property, { seed: 5, numRuns: 1500 });
  expect(verdicts.size).toBe(2);
});

test('lengths and gaps at the limits of their codes survive joining and splitting, across blocks', () => {
  const text = fc.oneof(
    fc.constantFrom('', ' the', ' then', '\n', '中文'),
    fc.constantFrom(1, 7, 8, 9, 61, 62, 63, 255, 256, 257, 40_000).map((length) => 'x'.repeat(length)),
  );
  const gap = fc.constantFrom(0, 1, 2, 9, 10, 99, 100, 255, 256, 999, 1000, 10_000, -1, -300, 2 ** 24);
  const run = fc.array(fc.tuple(text, gap), { minLength: 1, maxLength: 30 });
  const rewriteRow = (rewriter, row: Buffer) => {
    const output = new ByteWriter(1);
    rewriter.rewriteRow(output, row, 0);
    return output.getView();
  };
  const property = fc.property(fc.array(run, { minLength: 1, maxLength: 4 }), (runs) => {
    const rows = runs.map((fragments, seq) => {
      const [texts, dt] = [fragments.map(([text]) => text), fragments.slice(1).map(([, gap]) => gap)];
      const stream = [{ type: 'text-chunks', time0: 1, index: 0, dt, texts }];
      return Buffer.from(toLines([{ type: 'assistant/message', seq, time: 1, data: { stream } }]));
    });
    const undo = new UndoWriter();
    const joiner = new StreamJoiner(Infinity, undo);
    const blocks: Buffer[] = [];
    const joinedRows = rows.map((row) => {
      const [joinedRow, block] = [rewriteRow(joiner, row), new ByteWriter()];
      undo.flush(block);
      if (block.length > 0) blocks.push(block.getView());
      return joinedRow;
    });
    const splitter = new StreamSplitter(new UndoReader(() => blocks.shift(), WRITTEN_BLOCK_FORMAT));
    expect(joinedRows.map((row) => rewriteRow(splitter, row).toString())).toEqual(rows.map(String));
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});

test('seq lists are written and skipped exactly across every change in digit count', () => {
  const start = fc
    .tuple(fc.nat(13), fc.nat(1500))
    .map(([power, distance]) => Math.max(0, 10 ** power - distance));
  const property = fc.property(
    start,
    fc.integer({ min: 1, max: 2500 }),
    fc.nat(),
    (first, count, gapIndex) => {
      const seqs = Array.from({ length: count }, (_, index) => first + index);
      const output = new ByteWriter();
      writeSeqs(output, first, first + count - 1);
      expect(output.getView().toString()).toBe(`${seqs.join()},`);

      const run = (gapIndex % count) + 1;
      const list = Buffer.from(`${seqs.map((seq, index) => (index === run ? seq + 1 : seq)).join()}]`);
      const cursor = new JsonCursor().moveTo(list, String(first).length);
      expect(skipConsecutiveSeqs(cursor, first, list.length - 1)).toBe(first + run - 1);
      expect(cursor.offset).toBe(seqs.slice(0, run).join().length);
    },
  );
  fc.assert(property, { seed: 2, numRuns: 400 });
});

test('mutated frames decode to the original text or throw a LogError', () => {
  const texts = lines.slice(0, 12);
  const file = Buffer.concat(texts.map(compressFrame));
  const path = `${createTempDirectory()}/log`;
  let decodedCount = 0;
  let rejectedCount = 0;
  const property = fc.property(edits, (changes) => {
    const bytes = applyEdits(file, changes);
    writeFileSync(path, bytes);
    using log = openLogFile({ file: path, encoding: 'zstd' });
    try {
      const { end, fault } = walkFrames(log, () => {});
      expect(end === bytes.length).toBe(fault === undefined);
      const text = Array.from(readLineBlocks(log), String).join('');
      expect([fault, text]).toEqual([undefined, texts.join('')]);
      decodedCount++;
    } catch (error) {
      if (!(error instanceof LogError)) throw error;
      rejectedCount++;
    }
  });
  fc.assert(property, { seed: 3, numRuns: 1500 });
  expect(decodedCount).toBeGreaterThan(100);
  expect(rejectedCount).toBeGreaterThan(100);
});

test.each([1, 2] as const)(
  'a format %i undo block of arbitrary numbers splits within bounds or throws a LogError',
  (blockFormat) => {
    const column = fc.array(
      fc.oneof({ arbitrary: fc.nat(3), weight: 12 }, { arbitrary: fc.nat(255), weight: 1 }),
      { minLength: 1, maxLength: 30 },
    );
    let splitCount = 0;
    const property = fc.property(column, column, column, (...values) => {
      const columns = createColumns();
      Object.values(columns).forEach((writer, index) => writer.writeBytes(Buffer.from(values[index]!)));
      const block = new ByteWriter();
      encodeBlock(block, columns);
      const blocks = [block.getView()];
      const reader = new UndoReader(() => blocks.shift(), blockFormat);
      const [joined, fragments] = [new FragmentBuffer(), new FragmentBuffer()];
      joined.clear();
      joined.scanTexts(new JsonCursor().moveTo(Buffer.from('"some\\n text"'), 0));
      try {
        for (let row = 0; row < 10; row++) {
          if (reader.readGroupCount() === 0) continue;
          reader.splitRun(joined, fragments);
          splitCount++;
          const ends = [...fragments.ends.subarray(0, fragments.count)];
          expect([ends, ends.at(-1)]).toEqual([ends.toSorted((a, b) => a - b), joined.text.length]);
        }
      } catch (error) {
        if (!(error instanceof LogError)) throw error;
      }
    });
    fc.assert(property, { seed: 4, numRuns: 2000 });
    expect(splitCount).toBeGreaterThan(100);
  },
);
