import { expect, test } from 'vitest';
import { getSessionDirectory } from '../../../../core/dsh/home/select.ts';

test.each([
  ['', ''],
  ['sessions', 'sessions'],
  ['sessions/project', 'sessions/project'],
  ['sessions/project/id', 'sessions/project/id'],
  ['sessions/project/id/', 'sessions/project/id'],
  ['sessions/project/id/data/file', 'sessions/project/id'],
])('the session directory of %j is %j', (path, expected) => {
  expect(getSessionDirectory(path)).toBe(expected);
});
