import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { runClean } from '../../../core/operations/cleanup/run-clean.ts';
import { writeBackdatedFile } from '../../support/log-file.ts';
import { restoreHome } from '../../support/operations.ts';
import { readState, type State } from '../state.ts';
import type { Action } from '../test-model.ts';

/** The digest of each session's newest generation, by path. */
const listCurrentDigests = ({ logs }: State) =>
  logs
    .filter(
      (log) => !logs.some(({ sessionId, version }) => sessionId === log.sessionId && version > log.version),
    )
    .map(({ path, sha256 }) => `${path} ${sha256}`);

const listSessionDigests = ({ digests }: State) =>
  Object.entries(digests).filter(([path]) => path.startsWith('sessions/'));

export const CLEAN_ACTIONS: Record<string, Action> = {
  /** Cleans a home in which one log has a backup: a copy of itself, or of any other log. */
  clean: {
    weight: 3,
    async perform(testModel) {
      const { home, random } = testModel;
      const log = testModel.pickItem(testModel.state.logs);
      if (!log) return;
      const backupFile = testModel.resolvePath(`${log.path}.bak-1`);
      writeBackdatedFile(backupFile, random.pick([log, random.pick(testModel.state.logs)]).bytes);
      const before = (testModel.state = await readState(home));

      let run = '';
      const { after, files } = await testModel.performCall(`clean, with a backup of ${log.path}`, {
        async cli(context, shouldApply) {
          const report = await runClean(context, {
            shouldApply,
            tasks: ['backups', 'superseded-generations'],
          });
          run = report.run;
          return report;
        },
      });
      for (const digest of listCurrentDigests(before))
        assert.ok(listCurrentDigests(after).includes(digest), `clean changed the current log ${digest}`);

      const trashedPaths = files.filter(({ status }) => status === 'trashed').map(({ path }) => path);
      if (trashedPaths.length > 0) {
        await restoreHome(home, { run });
        // Any run may add files, by migrating format 1 data and writing missing parity.
        const { digests } = await readState(home);
        for (const [path, digest] of listSessionDigests(before)) assert.equal(digests[path], digest, path);
        testModel.countEvent('clean');
      }
      testModel.runs.delete(run);
      rmSync(backupFile);
    },
  },
};
