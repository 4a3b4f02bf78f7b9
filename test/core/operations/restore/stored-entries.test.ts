import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runDelete } from '../../../../core/operations/delete/run-delete.ts';
import { runMove } from '../../../../core/operations/move/run-move.ts';
import { runRepair } from '../../../../core/operations/repair/run-repair.ts';
import { runRestore } from '../../../../core/operations/restore/run-restore.ts';
import { listTrashEntries } from '../../../../core/transaction/trash/list.ts';
import { createTestContext } from '../../../support/context.ts';
import { backdateLogs, createTempHome } from '../../../support/homes.ts';
import { assertStatuses, restoreHome } from '../../../support/operations.ts';
import { addSession } from '../../../support/session-homes.ts';

const REQUEST = { sessions: ['a'], shouldApply: true };

test('a refused restore does not expire the entry that it named', async () => {
  const home = createTempHome();
  addSession(home, 'a');
  const { run } = await runDelete(createTestContext(home), REQUEST);
  addSession(home, 'a');
  const context = createTestContext(home, { now: () => Date.now() + 31 * 86_400_000 });
  assertStatuses(await runRestore(context, { run, shouldApply: true }), 'restore-refused');
  expect(await listTrashEntries(home)).toHaveLength(1);
});

test('a quarantined log is restored only after the later move of its session is undone', async () => {
  const home = createTempHome();
  addSession(home, 'a', {}, 0);
  writeFileSync(addSession(home, 'a'), Buffer.alloc(100));
  backdateLogs(home);
  const context = createTestContext(home, { mayBlock: true });
  const { run } = assertStatuses(await runRepair(context, REQUEST), 'quarantined', 'healthy');
  const move = assertStatuses(await runMove(context, { ...REQUEST, to: '/work/other' }), 'moved');
  expect((await restoreHome(home, { run })).files).toMatchObject([{ reason: 'later-move' }]);
  assertStatuses(await restoreHome(home, { run: move.run }), 'restored');
  assertStatuses(await restoreHome(home, { run }), 'restored');
});
