import { expect, test } from 'vitest';
import { createLog, createReplyRow, createTextContent, createUserRow } from './rows.ts';
import { findInLog, readTestPage } from './support.ts';

test('counts every occurrence, and lists any range of them', async () => {
  const log = createLog([createUserRow('hit '.repeat(5000)), ...Array(300).fill(createUserRow('Hit HIT'))]);
  const last = await findInLog(log, 'hit');
  expect([last.total, last.firstIndex, last.matches.length]).toEqual([5600, 5100, 500]);
  expect(last.matches.at(-1)).toMatchObject({
    match: 'HIT',
    offset: 4,
    occurrenceIndex: 1,
    occurrenceCount: 2,
  });
  const middle = await findInLog(log, 'hit', 5001);
  expect([middle.total, middle.firstIndex]).toEqual([5600, 4501]);
  expect([middle.matches[0]!.offset, middle.matches.at(-1)!.match]).toEqual([4501 * 4, 'Hit']);
  expect((await findInLog(log, 'hit', 2)).matches.map(({ offset }) => offset)).toEqual([0, 4]);
});

test.each([
  ['a **bold** phrase', 'a bold phrase', ['a **bold** phrase']],
  ['run `npm test` _now_ ~~or~~ never', 'run npm test now or', ['run `npm test` _now_ ~~or']],
  ['see [the **docs**](https://a.test/)', 'see the docs', ['see [the **docs']],
  ['**bold** and bold', 'bold', ['bold', 'bold']],
  ['edit __init__.py', '__init__', ['__init__']],
  ['snake_case_name', 'snakecase', []],
  ['`a*b*c`\n```\na*b*c\n```', 'abc', []],
])('in the reply %j, %j matches %j', async (text, query, expected) => {
  const { matches } = await findInLog(createLog([createReplyRow(createTextContent(text))]), query);
  expect(matches.map(({ match }) => match)).toEqual(expected);
});

test('treats a prompt as literal text', async () => {
  expect((await findInLog(createLog([createUserRow('a*b*c')]), 'abc')).total).toBe(0);
});

test('reads the first page', async () => {
  const log = createLog(['a', 'b', 'c'].map(createUserRow));
  expect(await readTestPage(log, { fromStart: true, limit: 1 })).toMatchObject({
    messages: [{ blocks: createTextContent('a') }],
    hasEarlier: false,
    hasLater: true,
  });
});
