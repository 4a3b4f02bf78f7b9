import { readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { compressFrame, toLines, writeBackdatedFile } from '../log-file.ts';
import { createFrameContainingMagic, MAGIC_TEXT } from './magic-frame.ts';
import { hasType, type DamageKind } from './target.ts';

const PAGE_BYTES = 4096;

export const BYTE_KINDS = {
  bom: { expect: 'whole', text: (texts) => (texts[0] = `\ufeff${texts[0]}`) },
  'blank-line': { expect: 'whole', text: (texts, log) => (texts[log.chooseMidAnswer()] += '\n') },
  'no-final-newline': { expect: 'whole', text: (texts) => texts.push(texts.pop()!.trimEnd()) },
  crlf: {
    expect: 'healthy',
    text: (texts) => texts.forEach((text, index) => (texts[index] = text.replaceAll('\n', '\r\n'))),
  },

  'magic-in-payload': {
    expect: 'healthy',
    rows: (log) => (log.findRows('session/title')[0]!.data.title += ` ${MAGIC_TEXT}`),
    frames(frames, _log, texts) {
      const index = texts.findIndex((text) => text.includes(MAGIC_TEXT));
      frames[index] = createFrameContainingMagic(texts[index]!);
    },
  },
  // In v3 no frame holds only fragments, so a whole answer goes with it.
  'bad-checksum': {
    expect: 'whole',
    expectInV3: 'partial',
    frames(frames, log) {
      const frame = frames[log.chooseMidAnswer()]!;
      frame[frame.length - 1]! ^= 1;
    },
  },
  'bit-flip': {
    expect: 'partial',
    frames(frames, log) {
      const frame = frames[log.choose(hasType('tool/result'))]!;
      // Two bits, because a repair corrects a single one exactly.
      frame[frame.length >> 1]! ^= 0x30;
    },
  },
  'single-frame': {
    expect: 'whole',
    frames: (frames, _log, texts) => frames.splice(0, Infinity, compressFrame(texts.join(''))),
  },
  'missing-header': { expect: 'whole', frames: (frames) => frames.shift() },
  'torn-tail': {
    expect: 'healthy',
    frames(frames) {
      const last = frames.pop()!;
      frames.push(last.subarray(0, last.length >> 1));
    },
  },

  'zeroed-end': { expect: 'partial', file: (bytes) => bytes.fill(0, bytes.length - PAGE_BYTES) },
  'zero-tail': { expect: 'whole', file: (bytes) => Buffer.concat([bytes, Buffer.alloc(PAGE_BYTES)]) },
  'all-zero': { expect: 'quarantine', file: (bytes) => bytes.fill(0) },
  'empty-file': { expect: 'quarantine', file: () => Buffer.alloc(0) },

  'mixed-encodings': {
    expect: 'whole',
    directory(path, { batches }) {
      writeBackdatedFile(path.replace(/\.zstd$/, ''), toLines(batches.slice(0, batches.length >> 1).flat()));
    },
  },
  'plugin-leftovers': {
    expect: 'healthy',
    directory(path) {
      writeBackdatedFile(`${path}.orig`, readFileSync(path));
      writeBackdatedFile(`${path}.vacuum-tmp`, readFileSync(path).subarray(0, PAGE_BYTES));
    },
  },
  'version-mismatch': {
    expect: 'whole',
    directory(path, { header }) {
      const misnamed = join(
        dirname(path),
        header.version === 0 ? 'session.v3.jsonl.zstd' : 'session.jsonl.zstd',
      );
      renameSync(path, misnamed);
      return misnamed;
    },
  },
  'duplicate-folder': {
    expect: 'whole',
    directory(path) {
      writeBackdatedFile(
        join(path, '../../../--tmp-copy--', basename(dirname(path)), basename(path)),
        readFileSync(path),
      );
    },
  },
} satisfies Record<string, DamageKind>;
