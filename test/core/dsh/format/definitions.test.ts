import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getFragmentText } from '../../../../core/dsh/format/events.ts';
import { FORMAT_DEFINITIONS } from '../../../../core/dsh/format/index.ts';
import { mapReferences } from '../../../../core/dsh/format/references.ts';
import { getFormat, NEWEST_VERSION } from '../../../../core/dsh/format/versions.ts';
import { RowValidator } from '../../../../core/dsh/validation/row-validator.ts';

test('the index lists every format file at the index of its version', () => {
  const fileNames = readdirSync(new URL('../../../../core/dsh/format', import.meta.url));
  const versions = fileNames.flatMap((name) => /^v(\d+)\.ts$/.exec(name)?.[1] ?? []).map(Number);
  expect(FORMAT_DEFINITIONS.map(({ version }) => version)).toEqual(versions.toSorted((a, b) => a - b));
  expect(() => getFormat(NEWEST_VERSION + 1)).toThrow(`format v${NEWEST_VERSION + 1} is newer`);
});

test.each(FORMAT_DEFINITIONS)('v$version has references and roles only for its own event types', (format) => {
  const types = [...format.referenceFields.keys(), ...format.surfaceRoles.keys()];
  expect(types.filter((type) => !format.eventTypes.has(type))).toEqual([]);
});

test.each([
  ['developer/message', { headerSeq: 1, turn: 1 }, { headerSeq: 11, turn: 1 }],
  ['image/offload', { targets: [{ seq: 2, start: 3 }] }, { targets: [{ seq: 12, start: 3 }] }],
  [
    'compaction/prune',
    { shadowedSeqs: [1, 2], shadowedRange: { start: 1, end: 2 } },
    { shadowedSeqs: [11, 12], shadowedRange: { start: 11, end: 12 } },
  ],
])('mapReferences rewrites the seqs in %s and no other number', (type, data, expectedData) => {
  const event = { type, seq: 5, time: 0, data };
  mapReferences(event, getFormat(4), { mapSeq: (seq) => seq + 10, mapCitations: () => [] });
  expect(event.data).toEqual(expectedData);
});

test.each([
  ['text-chunks', { texts: ['a', null, 'b'] }],
  ['tool-call-chunks', { args: ['a', 'b'] }],
  ['assistant/chunk', { chunk: { type: 'text-delta', text: 'ab' } }],
  ['tool-call-delta', { argumentsDelta: 'ab' }],
])('getFragmentText reads %s', (type, body) => {
  expect(getFragmentText(type, body)).toBe('ab');
});

test.each([
  ['unexpected-seq', { seq: 1 }],
  ['invalid-envelope', { time: 'noon' }],
  ['invalid-surface-op', { surfaceOp: undefined }],
  ['invalid-citations', { sourceEventSeqs: [0] }],
  ['replaced-range-missing', { surfaceOp: { op: 'replace', startSeq: 0, endSeq: 0 } }],
  ['invalid-message', { data: {} }],
])('the validator reports the code %s', (code, overrides) => {
  const data = { id: 'm', role: 'user', source: { kind: 'user' }, content: [] };
  const event = { type: 'user/message', seq: 0, time: 0, data, surfaceOp: 'append' };
  expect(new RowValidator(getFormat(4)).checkRow(event)).toBeUndefined();
  expect(new RowValidator(getFormat(4)).checkRow({ ...event, ...overrides })?.code).toBe(code);
});
