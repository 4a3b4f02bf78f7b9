/** A vacuum is incremental only on a log of several frames, which the other actions do not produce. */
import { getRecordPath, readEntries } from '../../../core/store/history/entries.ts';
import { readRecord } from '../../../core/store/history/undo-record.ts';
import { runVacuum } from '../../../core/operations/vacuum/run-vacuum.ts';
import { appendLongPrompt } from '../../support/long-prompt.ts';
import { continueLog } from '../../support/rich-log.ts';
import { readState } from '../state.ts';
import type { Action, TestModel } from '../test-model.ts';
import { listWritableLogs } from './conversation.ts';

const MIN_LONG_TEXT_LENGTH = 1_000_000;

async function appendAndVacuum(testModel: TestModel, path: string) {
  const options = { turns: 3, words: 100, unfinished: false };
  continueLog(testModel.resolvePath(path), testModel.random.nextBelow(2 ** 30), options);
  testModel.state = await readState(testModel.home);
  await testModel.performCall(`append turns, then vacuum ${path}`, {
    cli: (context, shouldApply) => runVacuum(context, { shouldApply, paths: [path], all: true }),
  });
}

export const INCREMENTAL_ACTIONS: Record<string, Action> = {
  'vacuum a large log twice': {
    weight: 1,
    async perform(testModel) {
      const log = testModel.pickItem(listWritableLogs(testModel));
      if (!log) return;
      const file = testModel.resolvePath(log.path);
      if (log.text.length < MIN_LONG_TEXT_LENGTH) appendLongPrompt(file);
      await appendAndVacuum(testModel, log.path);
      await appendAndVacuum(testModel, log.path);
      const [newest] = readEntries(file);
      if (newest?.state === 'undo' && (await readRecord(getRecordPath(newest, 'undo'))).operation.reusedRows)
        testModel.countEvent('incremental vacuum');
    },
  },
};
