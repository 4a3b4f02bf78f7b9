import { expect, test } from 'vitest';
import { parseCall } from '../../../../core/app/protocol/requests.ts';

const parsePath = (path: string) => parseCall('readHeader', { home: '/home', path }).request;

test.each(['..', '../a', 'a/..', 'a/../b', 'a\\..\\b', 'a/..\\b'])('the path %j is refused', (path) => {
  expect(() => parsePath(path)).toThrow('must stay inside the home');
});

test.each(['a/..b', 'a../b', 'a/.../b', 'a/..\n/b'])('the path %j is accepted', (path) => {
  expect(parsePath(path)).toEqual({ home: '/home', path });
});
