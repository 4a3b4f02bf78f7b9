/** What a user does with a file manager, and data that an earlier release left. */
import { cpSync, existsSync, globSync, mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { copyFormat1Session, FORMAT_1_SAMPLES } from '../../faults/format-1.ts';
import { createTempHome } from '../../support/homes.ts';
import type { Action, TestModel } from '../test-model.ts';
import { listWritableLogs } from './conversation.ts';

/** Applies `transfer` to a session's directory and a free path in another project's directory. */
function transferSession(testModel: TestModel, transfer: (source: string, target: string) => void) {
  const log = testModel.pickItem(listWritableLogs(testModel));
  if (!log) return;
  const target = testModel.resolvePath(`sessions/--other--/${log.sessionId}`);
  if (existsSync(target)) return;
  testModel.trace.push(`${transfer.name} ${dirname(log.path)} to --other--`);
  mkdirSync(dirname(target), { recursive: true });
  transfer(testModel.resolvePath(dirname(log.path)), target);
}

const copyDirectory = (source: string, target: string) =>
  cpSync(source, target, { recursive: true, preserveTimestamps: true });

export const MOVE_ACTIONS: Record<string, Action> = {
  'move a session': { weight: 2, perform: (testModel) => transferSession(testModel, renameSync) },
  'copy a session': { weight: 1, perform: (testModel) => transferSession(testModel, copyDirectory) },
  'move the home': {
    weight: 1,
    async perform(testModel) {
      testModel.trace.push('move the home');
      const target = join(createTempHome(), 'moved');
      renameSync(testModel.home, target);
      testModel.home = target;
      await testModel.api.updateSettings({ homes: [target] });
    },
  },
  'add format 1 data': {
    weight: 1,
    perform(testModel) {
      const { sample, path } = testModel.random.pick(FORMAT_1_SAMPLES);
      if (globSync(`**/${basename(dirname(path))}*`, { cwd: testModel.home }).length > 0) return;
      testModel.trace.push(`add ${path} with format 1 data (${sample})`);
      copyFormat1Session(testModel.home, sample);
    },
  },
};
