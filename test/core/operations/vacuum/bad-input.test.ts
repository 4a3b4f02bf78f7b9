import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { constants, zstdCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { snapshotTree, createTempHome } from '../../../support/homes.ts';
import { compressFrame, getLogPath, toLines, writeBackdatedFile } from '../../../support/log-file.ts';
import { makeLog } from '../../../support/shaped-log.ts';
import { HEADER, LogBuilder } from '../../../support/log-builder.ts';
import { vacuumHome } from '../../../support/operations.ts';

const { rows } = new LogBuilder().addTurn();
const createLogBytes = (...texts: (string | Buffer)[]) =>
  Buffer.concat([toLines([HEADER]), ...texts].map(compressFrame));
const validBytes = createLogBytes(...rows.map((row) => toLines([row])));
const badChecksumBytes = Buffer.from(validBytes);
badChecksumBytes[validBytes.length - 1]! ^= 1;

/** A frame of `blockCount` times 128 KiB of one byte, in four bytes a block. */
function createRleFrame(byte: string, blockCount: number) {
  const createBlock = (last: number) => Buffer.of(2 | last, 0, 0x10, byte.charCodeAt(0));
  return Buffer.concat([
    Buffer.from('28b52ffd0058', 'hex'),
    ...Array(blockCount - 1).fill(createBlock(0)),
    createBlock(1),
  ]);
}

const wideWindow = zstdCompressSync(toLines(rows), { params: { [constants.ZSTD_c_contentSizeFlag]: 0 } });
wideWindow[5] = (28 - 10) << 3;

test.each([
  ['an empty file', Buffer.alloc(0), 'unreadable', 'empty', /empty/],
  ['a foreign file', Buffer.from('PK\x03\x04 not a log'), 'unreadable', 'not-a-log', /magic/],
  ['other JSON lines', compressFrame('{"hello":1}\n'), 'unreadable', 'not-a-log', /not a session header/],
  [
    'a byte order mark',
    compressFrame(`\ufeff${toLines([HEADER])}`),
    'unreadable',
    'not-a-log',
    /byte order mark/,
  ],
  [
    'one frame for all',
    compressFrame(toLines([HEADER, ...rows])),
    'unreadable',
    'not-a-log',
    /more than the header/,
  ],
  [
    'a misnamed version',
    compressFrame(toLines([{ ...HEADER, version: 3 }])),
    'unreadable',
    'not-a-log',
    /v0.*v3/,
  ],
  [
    'a future header',
    compressFrame('{"type":"session","version":9}\n'),
    'unsupported',
    'future-version',
    /v9/,
  ],
  ['a torn tail', validBytes.subarray(0, -5), 'unreadable-tail', 'torn-tail', /cut short/],
  ['a zero tail', Buffer.concat([validBytes, Buffer.alloc(64)]), 'unreadable', 'bad-frame', /magic/],
  ['a bad checksum', badChecksumBytes, 'unreadable', 'bad-frame', /byte \d+.*checksum/],
  [
    'broken JSON',
    createLogBytes(toLines(rows.slice(0, 9)), '{"type":\n', toLines(rows.slice(9))),
    'unparsable',
    'bad-row',
    /line 11/,
  ],
  [
    'a seq gap',
    createLogBytes(toLines(rows.toSpliced(20, 1))),
    'unparsable',
    'bad-row',
    /line 22 has seq 21, expected 20/,
  ],
  [
    'a repeated row',
    createLogBytes(toLines(rows.toSpliced(20, 0, rows[19]!))),
    'unparsable',
    'bad-row',
    /seq 19, expected 20/,
  ],
  ['no last newline', createLogBytes(toLines(rows).trimEnd()), 'unparsable', 'bad-row', /newline/],
  ['a huge window', Buffer.concat([createLogBytes(), wideWindow]), 'unreadable', 'over-limit', /window/],
  [
    'an endless line',
    Buffer.concat([createLogBytes(), createRleFrame('a', 80_000)]),
    'unreadable',
    'over-limit',
    /64 MiB/,
  ],
  [
    'a bomb of newlines',
    Buffer.concat([createLogBytes(), createRleFrame('\n', 80_000)]),
    'unreadable',
    'over-limit',
    /500 times/,
  ],
  [
    'deep nesting',
    createLogBytes(`{"type":"turn/start","seq":0,"time":1,"data":${'['.repeat(5e6)}\n`),
    'unreadable',
    'over-limit',
    /nested/,
  ],
])('%s is reported, is not changed, and does not stop the run', async (_, bytes, status, reason, message) => {
  const home = createTempHome();
  const validLog = makeLog(home);
  writeBackdatedFile(getLogPath(home, HEADER), bytes);
  const before = snapshotTree(`${home}/sessions/--p--`);

  const report = await vacuumHome(home, { all: true });
  const byId = Object.fromEntries(report.files.map((file) => [file.id, file]));
  expect(byId.one).toMatchObject({ status, reason, message: expect.stringMatching(message) });
  expect(byId[validLog.id]!.status).toBe('vacuumed');
  expect(snapshotTree(`${home}/sessions/--p--`)).toEqual(before);
});

test('a plain log with half a last line is a torn tail', async () => {
  const { home, path } = new LogBuilder().addTurn().write({}, { container: 'plain' });
  writeBackdatedFile(path, '{"type":"tu', 'a');
  expect((await vacuumHome(home, { all: true })).files).toMatchObject([{ status: 'unreadable-tail' }]);
});

test('a session that a newer DSH has migrated is not changed, and neither are other stores and links', async () => {
  const { home, path } = new LogBuilder().addTurn().write();
  writeBackdatedFile(path.replace('session.', 'session.v5.'), 'anything');
  mkdirSync(`${home}/sessions/.segments`);
  writeFileSync(`${home}/sessions/sessions.sqlite`, '');
  mkdirSync(`${home}/sessions/--p--/linked`);
  symlinkSync(path, `${home}/sessions/--p--/linked/session.jsonl.zstd`);
  const before = snapshotTree(`${home}/sessions`);

  const { files, totals } = await vacuumHome(home, { all: true });
  expect(
    files
      .map(({ reason }) => reason)
      .sort()
      .join(),
  ).toBe('future-version,future-version,other-store,other-store,other-store');
  expect(totals.failed).toBe(0);
  expect(snapshotTree(`${home}/sessions`)).toEqual(before);
});
