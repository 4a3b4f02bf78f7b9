// The baseline for speed ratios: the algorithm of the dsh-session-vacuum plugin. It loads the whole log, makes one
// zlib call per frame, deletes every fragment and verifies nothing. From v2 on it empties each reply's `stream`.
// Its output loses DSH's timings.
import { Buffer } from 'node:buffer';
import { copyFileSync, globSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { argv } from 'node:process';
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { splitFrames } from '../../../test/support/split-frames.js';

const FRAGMENT_TYPES = new Set(['assistant/chunk', 'text-chunks', 'reasoning-chunks', 'tool-call-chunks']);
const EVENTS_PER_FRAME = 500;

function readRows(path) {
  const text = Buffer.concat(splitFrames(readFileSync(path)).map((frame) => zstdDecompressSync(frame)));
  return text
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

function renumberEvents(events) {
  const newSeqs = new Map(events.map((event, index) => [event.seq, index]));
  const mapRetainedSeqs = (seqs) => seqs.map((seq) => newSeqs.get(seq)).filter((seq) => seq !== undefined);
  for (const [index, event] of events.entries()) {
    event.seq = index;
    event.sourceEventSeqs &&= mapRetainedSeqs(event.sourceEventSeqs);
    event.data.shadowedSeqs &&= mapRetainedSeqs(event.data.shadowedSeqs);
    for (const range of [event.surfaceOp, event.data.shadowedRange]) {
      if (typeof range === 'object') [range.start, range.end] = mapRetainedSeqs([range.start, range.end]);
    }
    if (event.sourceEventSeqs?.some((seq) => seq >= index))
      throw new Error(`Event ${index} cites a later event: ${event.sourceEventSeqs}`);
  }
}

/** v0 and v1. */
function removeFragmentRows(rows) {
  const events = rows.filter((row) => !FRAGMENT_TYPES.has(row.type));
  renumberEvents(events);
  return events;
}

/** v2 and later. */
function emptyStreams(rows) {
  for (const { type, data } of rows) if (type === 'assistant/message') data.stream = [];
  return rows;
}

const encodeFrame = (rows) => zstdCompressSync(rows.map((row) => `${JSON.stringify(row)}\n`).join(''));

for (const path of globSync(join(argv[2], 'sessions/*/*/session*.jsonl.zstd'))) {
  const [header, ...rows] = readRows(path);
  const events = header.version < 2 ? removeFragmentRows(rows) : emptyStreams(rows);
  const frames = [encodeFrame([header])];
  for (let start = 0; start < events.length; start += EVENTS_PER_FRAME)
    frames.push(encodeFrame(events.slice(start, start + EVENTS_PER_FRAME)));
  copyFileSync(path, `${path}.orig`);
  writeFileSync(`${path}.tmp`, Buffer.concat(frames));
  renameSync(`${path}.tmp`, path);
}
