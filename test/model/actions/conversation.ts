/** What DSH does to a home. */
import { basename, dirname, join } from 'node:path';
import { migrateToV3 } from '../../oracles/loaders.ts';
import { createTempHome } from '../../support/homes.ts';
import { appendRows, getLogPath, parseLines, writeBackdatedFile } from '../../support/log-file.ts';
import { continueLog, writeRichLog } from '../../support/rich-log.ts';
import { countEvents, getFirstSeq, getLastTime } from '../../support/seqs.ts';
import type { Action, TestModel } from '../test-model.ts';
import { readFileSync } from 'node:fs';

const TURN_OPTIONS = { turns: 2, words: 12, unfinished: false };

/** The logs that DSH would open: well-formed, the newest generation, in the directory that the header names. */
export function listWritableLogs(testModel: TestModel) {
  const { logs } = testModel.state;
  return logs.filter(
    (log) =>
      log.isWellFormed &&
      testModel.resolvePath(log.path) ===
        getLogPath(testModel.home, parseLines(log.text.split('\n', 1)[0]!)[0]!) &&
      !logs.some(
        ({ sessionId, version, path }) =>
          sessionId === log.sessionId && (version > log.version || dirname(path) !== dirname(log.path)),
      ),
  );
}

export function createSession(testModel: TestModel, version: 0 | 3 | 4) {
  const options = { ...TURN_OPTIONS, version, cwd: '/p', newline: '\n' };
  const { id } = writeRichLog(testModel.home, testModel.random.nextBelow(2 ** 30), options);
  testModel.trace.push(`create ${id} as v${version}`);
}

export const CONVERSATION_ACTIONS: Record<string, Action> = {
  append: {
    weight: 8,
    perform(testModel) {
      const log = testModel.pickItem(listWritableLogs(testModel));
      if (!log) return;
      testModel.trace.push(`append turns to ${log.path}`);
      continueLog(testModel.resolvePath(log.path), testModel.random.nextBelow(2 ** 30), TURN_OPTIONS);
    },
  },
  'append a plugin event': {
    weight: 2,
    perform(testModel) {
      const log = testModel.pickItem(listWritableLogs(testModel));
      if (!log) return;
      testModel.trace.push(`append a plugin event to ${log.path}`);
      const last = parseLines(log.text).at(-1)!;
      const envelope = { seq: getFirstSeq(last) + countEvents(last), time: getLastTime(last) + 1 };
      appendRows(testModel.resolvePath(log.path), [
        { type: 'example-plugin/usage', ...envelope, data: { requests: 1 } },
      ]);
    },
  },
  'migrate to v3': {
    weight: 2,
    async perform(testModel) {
      const log = testModel.pickItem(listWritableLogs(testModel).filter(({ version }) => version === 0));
      if (!log) return;
      const scratchHome = createTempHome();
      writeBackdatedFile(join(scratchHome, log.path), log.bytes);
      const [migrated] = await migrateToV3(scratchHome);
      if (!migrated) return;
      testModel.trace.push(`DSH migrates ${log.path}`);
      writeBackdatedFile(
        testModel.resolvePath(join(dirname(log.path), basename(migrated))),
        readFileSync(migrated),
      );
    },
  },
};
