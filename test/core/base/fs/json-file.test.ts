import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { ContentError, readJsonFile } from '../../../../core/base/fs/json-file.ts';
import { createTempDirectory } from '../../../support/homes.ts';

const TEXT = '{"name":"修复"}';
const schema = v.object({ name: v.string('name must be a string') });

function readContent(content: string | Buffer, maxBytes?: number) {
  const path = join(createTempDirectory(), 'file.json');
  writeFileSync(path, content);
  return readJsonFile(path, schema, { maxBytes });
}

test.each([
  ['UTF-8', TEXT],
  ['UTF-8 with a BOM', `\uFEFF${TEXT}`],
  ['UTF-16LE with a BOM', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['UTF-16BE with a BOM', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
])('reads %s', async (_, content) => {
  expect(await readContent(content)).toEqual({ name: '修复' });
});

test.each([
  ['an empty file', '', 'not valid JSON in UTF-8'],
  ['GBK', Buffer.from('{"name":"\xd0\xde"}', 'latin1'), 'not valid JSON in UTF-8'],
  ['a schema violation', '{"name":1}', 'name must be a string'],
  ['deep nesting', `{"name":${'['.repeat(400_000)}${']'.repeat(400_000)}}`, 'name must be a string'],
  ['an oversized file', TEXT + ' '.repeat(2 ** 20), 'above the limit of 1 MiB'],
])('rejects %s with a ContentError', async (_, content, message) => {
  const result = readContent(content);
  await expect(result).rejects.toThrow(ContentError);
  await expect(result).rejects.toThrow(message);
});

test('maxBytes raises the size limit', async () => {
  expect(await readContent(TEXT + ' '.repeat(2 ** 20), 2 ** 21)).toEqual({ name: '修复' });
});

test('resolves to undefined for a missing file', async () => {
  expect(await readJsonFile(join(createTempDirectory(), 'missing.json'), schema)).toBeUndefined();
});
