import { dirname } from 'node:path';
import { compressFrame, splitFrames, writeBackdatedFile } from '../../support/log-file.ts';
import { hashBytes, type LogState } from '../state.ts';
import type { Action, TestModel } from '../test-model.ts';
import { listWritableLogs } from './conversation.ts';

/** Bytes that damage a log when appended, without making a turn unreadable. */
const DAMAGED_TAILS: Record<string, (log: LogState) => Buffer> = {
  'duplicate row': ({ text }) => compressFrame(`${text.trimEnd().split('\n').at(-1)}\n`),
  'blank line': () => compressFrame('\n'),
  'zero tail': () => Buffer.alloc(512),
};

/** How many leading bytes of `log` are still as a vacuum wrote them. */
function getVacuumedLength({ state }: TestModel, { path, bytes }: LogState) {
  const record = state.records.find(
    ({ file, fileAfter }) =>
      file.startsWith(`${dirname(path)}/`) &&
      file.endsWith('.vacuum.undo') &&
      hashBytes(bytes.subarray(0, fileAfter.bytes)) === fileAfter.sha256,
  );
  return record?.fileAfter.bytes ?? 0;
}

export const DAMAGE_ACTIONS: Record<string, Action> = {
  'damage the tail': {
    weight: 4,
    perform(testModel) {
      const log = testModel.pickItem(listWritableLogs(testModel));
      if (!log) return;
      const [name, createTail] = testModel.random.pick(Object.entries(DAMAGED_TAILS));
      testModel.trace.push(`${name} in ${log.path}`);
      writeBackdatedFile(testModel.resolvePath(log.path), createTail(log), 'a');
    },
  },
  'flip a vacuumed bit': {
    weight: 5,
    perform(testModel) {
      const log = testModel.pickItem(
        listWritableLogs(testModel).filter((candidate) => getVacuumedLength(testModel, candidate) > 0),
      );
      if (!log) return;
      const corrupt = Buffer.from(log.bytes);
      const frame = testModel.random.pick(
        splitFrames(corrupt.subarray(0, getVacuumedLength(testModel, log))),
      );
      frame[frame.length >> 1]! ^= 1 << testModel.random.nextBelow(8);
      testModel.trace.push(`flip a bit in ${log.path}`);
      writeBackdatedFile(testModel.resolvePath(log.path), corrupt);
      testModel.intactLogs.set(hashBytes(corrupt), log.bytes);
      return { mayRemoveTurn: (_turn, { path }) => path === log.path, mayDeleteTurns: true };
    },
  },
  'add stray files': {
    weight: 1,
    perform(testModel) {
      testModel.trace.push('add two stray files of the same name');
      for (const project of ['--p--', '--other--']) {
        const content = compressFrame(`{"type":"session","id":"${testModel.random.nextUuid()}"}\n`);
        writeBackdatedFile(testModel.resolvePath(`sessions/${project}/stray.jsonl.zstd`), content);
      }
    },
  },
};
