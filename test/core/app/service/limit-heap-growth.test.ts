import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

const MODULE_URL = new URL('../../../../core/app/service/limit-heap-growth.ts', import.meta.url);

test.each(['limitHeapGrowth', 'minimizeHeap'])(
  'V8 accepts the flags of %s, and the young generation stays within 16 MiB',
  (name) => {
    const script = `
      import { getHeapSpaceStatistics } from 'node:v8';
      import { ${name} } from '${MODULE_URL}';
      ${name}();
      globalThis.objects = Array.from({ length: 4_000_000 }, (_, index) => ({ index }));
      const { space_size } = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
      process.stdout.write(String(space_size / 2 ** 20));`;
    const result = spawnSync(process.execPath, ['--input-type=module', '--eval', script], {
      encoding: 'utf8',
    });
    expect(result).toMatchObject({ status: 0, stderr: '' });
    expect(Number(result.stdout)).toBeLessThanOrEqual(16);
  },
);
