import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runForget } from '../../../../core/operations/cleanup/run-forget.ts';
import { createTestContext } from '../../../support/context.ts';
import { createTempHome } from '../../../support/homes.ts';
import { writeBackdatedFile } from '../../../support/log-file.ts';
import { vacuumAll } from '../../../support/operations.ts';
import { makeLog } from '../../../support/shaped-log.ts';

test.for([
  { damagedBytes: 1, force: false, expected: { status: 'would-remove' } },
  { damagedBytes: 5000, force: false, expected: { status: 'remove-refused', reason: 'only-copy' } },
  { damagedBytes: 5000, force: true, expected: { status: 'would-remove' } },
])('forget with $damagedBytes damaged bytes and force $force', async ({ damagedBytes, force, expected }) => {
  const home = createTempHome();
  const { path } = makeLog(home, 'small');
  await vacuumAll(home, { keepOriginal: true });
  const bytes = readFileSync(path);
  for (let offset = 1000; offset < 1000 + damagedBytes; offset++) bytes[offset]! ^= 1;
  writeBackdatedFile(path, bytes);
  const { files } = await runForget(createTestContext(home), {
    what: 'originals',
    force,
    shouldApply: false,
  });
  expect(files).toMatchObject([expected]);
});
