import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LogValidator, VACUUM_VALIDATION } from '../../../../core/dsh/validation/log-validator.ts';
import { createTempHome } from '../../../support/homes.ts';
import { readRows, readText, toLines, writeBackdatedFile, writeLog } from '../../../support/log-file.ts';
import { assertStatuses, restoreHome, vacuumAll } from '../../../support/operations.ts';
import { continueLog, generateRichRows, writeRichLog } from '../../../support/rich-log.ts';

const OPTIONS = { version: 4, turns: 4, words: 300, unfinished: false, fork: false } as const;

test('scanning envelopes gives the same metadata as parsing every row', () => {
  for (let seed = 1; seed <= 30; seed++) {
    const text = Buffer.from(toLines(generateRichRows(seed, { version: seed % 2 ? 4 : 3 })));
    const [parsed, scanned] = [undefined, VACUUM_VALIDATION].map((options) => {
      const validator = new LogValidator(undefined, options);
      validator.validateBlock(text);
      return validator.getMetadata();
    });
    expect(scanned, `seed ${seed}`).toEqual(parsed);
  }
});

const LINE_EDITS: Record<string, (line: string) => string> = {
  'is missing': () => '',
  'is duplicated': (line) => line + line,
  'is truncated': (line) => `${line.slice(0, -30)}\n`,
  'lacks its last brace': (line) => `${line.slice(0, -2)}\n`,
  'lacks its newline': (line) => line.trimEnd(),
  'has NUL bytes in a string': (line) => line.replace('"role":"', '"role":"\0\0'),
  'has an invalid escape': (line) => line.replace('"role":"', '"role":"\\q'),
  'has an unknown top-level key': (line) => line.replace(/\}\n$/, ',"extra":1}\n'),
};
const STREAM_EDITS: typeof LINE_EDITS = {
  'has an unknown stream record': (line) => line.replace('"stream":[', '"stream":[{"type":"marker"},'),
  'has too many gaps': (line) => line.replace('"dt":[', '"dt":[1,'),
  'has no stream': (line) => line.replace('"stream":[', '"other":['),
};

test.each([
  ...Object.entries(LINE_EDITS).map(([name, edit]) => ['tool/result', name, edit] as const),
  ...Object.entries({ ...LINE_EDITS, ...STREAM_EDITS }).map(
    ([name, edit]) => ['assistant/message', name, edit] as const,
  ),
])('a v4 log is refused if a %s row %s', async (type, _name, editLine) => {
  const home = createTempHome();
  const { path } = writeRichLog(home, 3, { ...OPTIONS, container: 'plain' });
  const lines = readRows(path).map((row) => toLines([row]));
  const index = lines.findIndex((line) => line.startsWith(`{"type":"${type}"`));
  const text = lines.with(index, editLine(lines[index]!)).join('');
  writeBackdatedFile(path, text);
  expect((await vacuumAll(home)).files.map(({ reason }) => reason)).toEqual(['bad-row']);
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('a payload that DSH refuses is copied by a v4 vacuum, and does not block the undo after later turns', async () => {
  const rows = generateRichRows(3, OPTIONS);
  const result = rows.find(({ type }) => type === 'tool/result')!;
  delete result.data.message.id;
  const [home, referenceHome] = [createTempHome(), createTempHome()];
  const [path, referencePath] = [writeLog(home, rows), writeLog(referenceHome, rows)];
  assertStatuses(await vacuumAll(home), 'vacuumed');
  expect(readRows(path)).toContainEqual(result);
  for (const logPath of [path, referencePath]) continueLog(logPath, 1, { turns: 2 });
  assertStatuses(await restoreHome(home), 'restored');
  expect(readText(path)).toBe(readText(referencePath));
});
