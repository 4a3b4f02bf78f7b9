import { appendFileSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempHome } from '../../../support/homes.ts';
import { compressFrame, type Row, toLines, writeBackdatedFile } from '../../../support/log-file.ts';
import { Random } from '../../../support/random.ts';
import { cleanHome, writeAgedFile, writeAttachment, writeSession } from './support.ts';

const SEED_COUNT = 20 * Number(process.env.THOROUGH ?? 1);

const LOG_PATHS = [
  'sessions/--p--/a/session.jsonl.zstd',
  'sessions/--p--/a/session.v4.jsonl.zstd',
  'sessions/--p--/a/session.v4.jsonl.zstd.bak-1',
  'sessions/--p--/a/.dsh-vacuum/v4-zstd.1.repair.original',
  'sessions/--p--/b/session.v3.jsonl',
  'sessions/--p--/b/.dsh-vacuum/v3-plain.1.vacuum.original',
  'dsh-vacuum/history/c.0123456789ab.1.vacuum.original',
  'dsh-vacuum/quarantine/entry/item/d/session.v4.jsonl.zstd',
  'dsh-vacuum/trash/batch/0-session.jsonl.zstd',
  'dsh-vacuum/trash/batch/1-e/session.v4.jsonl.zstd',
  // A session whose id ends in a digest has a part name like that of an attachment.
  `dsh-vacuum/trash/batch/2-${'f'.repeat(64)}/session.v4.jsonl.zstd`,
];

const pickIndex = (random: Random, length: number) => random.pick([...Array(length).keys()]);

function splitText(random: Random, text: string, maxLength: number) {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; start += pieces.at(-1)!.length)
    pieces.push(text.slice(start, start + 1 + pickIndex(random, maxLength)));
  return pieces;
}

const createDelta = (index: number, text: string) => ({ type: 'text-delta', index, text });
const createChunkRow = (chunk: Row) => ({ type: 'assistant/chunk', data: { chunk } });

/** Each returns rows that refer to `digest`. */
const REFERENCE_FORMS: ((digest: string, random: Random) => Row[])[] = [
  (digest) => [{ type: 'user/message', data: { attachment: { attachmentId: `sha256:${digest}` } } }],
  (digest) => [{ type: 'tool/call', data: { arguments: `cat attachments/v1/files/ab/${digest}/a.pdf` } }],
  (digest) => [{ type: 'user/message', data: { text: `\f${digest.toUpperCase()}` } }],
  // Interleaved with the fragments of another block.
  (digest, random) =>
    splitText(random, digest, 9)
      .flatMap((text) => [createDelta(0, text), createDelta(1, ' ')])
      .map(createChunkRow),
  (digest, random) =>
    splitText(random, digest, 40).map((text) => ({
      type: 'tool-call-chunks',
      data: { index: 2, args: splitText(random, text, 5) },
    })),
  (digest, random) => {
    const stream = [
      { type: 'chunk', chunk: createDelta(0, digest.slice(0, 3)) },
      { type: 'text-chunks', index: 0, texts: splitText(random, digest.slice(3), 9) },
    ];
    return [{ type: 'assistant/attempt', data: { stream } }];
  },
];

const previewAttachments = async (home: string) =>
  (await cleanHome(home, { shouldApply: false, tasks: ['attachments'] })).files;

test.for(Array.from({ length: SEED_COUNT }, (_, index) => index + 1))(
  'exactly the old, unreferenced attachments are candidates: seed %i',
  async (seed) => {
    const [home, random] = [createTempHome(), new Random(seed)];
    let attachmentCount = 0;
    const addAttachment = (ageDays = 31) =>
      writeAttachment(home, `${seed} ${attachmentCount++}`, {
        ageDays,
        names: random.pick([[], ['a', 'b']]),
      });
    for (const path of LOG_PATHS) {
      const rows = random.pick(REFERENCE_FORMS)(addAttachment(), random);
      const text = toLines([{ type: 'session' }, ...rows]);
      // Frames shorter than a digest end at arbitrary offsets, also inside a line.
      const frames = splitText(random, text, 60).map(compressFrame);
      writeAgedFile(home, path, /plain|\.jsonl$/.test(path) ? text : Buffer.concat(frames));
    }
    // The digest spans the boundary between two reads.
    const padding = ' '.repeat(2 ** 20 - 2 - pickIndex(random, 63));
    writeAgedFile(home, 'storages/plugin/records.json', `${padding}"${addAttachment()}"`);
    addAttachment(29);
    const expectedIds = [addAttachment(), addAttachment()].map((digest) => `sha256:${digest}`).sort();

    const results = await previewAttachments(home);
    expect(results.map(({ id }) => id).sort()).toEqual(expectedIds);
    expect(results).toMatchObject(Array(2).fill({ status: 'would-trash', trashedBytes: 1000 }));
  },
);

test.each<[string, (home: string, logFile: string) => unknown, string]>([
  ['a log is damaged', (_, logFile) => appendFileSync(logFile, 'not a frame'), 'session.jsonl.zstd'],
  [
    'a log is truncated',
    (_, logFile) => writeBackdatedFile(logFile, readFileSync(logFile).subarray(0, -9)),
    'session.jsonl.zstd',
  ],
  [
    'an original is damaged',
    (_, logFile) => writeAgedFile(dirname(logFile), '.dsh-vacuum/v0-zstd.1.repair.original', 'damaged'),
    'repair.original',
  ],
  [
    'sessions are in a SQLite store',
    (home) => writeAgedFile(home, 'sessions/.segments/a.json', '{}'),
    '.segments',
  ],
  ['storages holds a database', (home) => writeAgedFile(home, 'storages/a.db', 'SQLite format 3\0'), 'a.db'],
  ['storages is a dangling link', (home) => symlinkSync('missing', join(home, 'storages')), 'storages'],
  ['a project is a link', (home) => symlinkSync('--p--', join(home, 'sessions/--q--')), '--q--'],
  ['sessions is missing', (home) => rmSync(join(home, 'sessions'), { recursive: true }), 'no sessions'],
])('no attachment is a candidate if %s', async (_, changeHome, expectedCause) => {
  const home = createTempHome();
  writeAttachment(home, 'image');
  changeHome(home, writeSession(home, 'live'));
  expect(await previewAttachments(home)).toMatchObject([
    { status: 'retained', reason: 'references-unknown', message: expect.stringContaining(expectedCause) },
  ]);
});

test('attachments in the trash neither prevent a later search nor count as references', async () => {
  const home = createTempHome();
  writeSession(home, 'live');
  for (const names of [['a.pdf'], [], []]) {
    writeAttachment(home, 'same content', { names });
    expect((await cleanHome(home)).files).toMatchObject([{ status: 'trashed' }]);
  }
});
