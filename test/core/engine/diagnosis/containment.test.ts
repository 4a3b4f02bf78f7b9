import { expect, test } from 'vitest';
import { findLogs } from '../../../../core/dsh/home/logs.ts';
import { containsLog } from '../../../../core/engine/diagnosis/containment.ts';
import { createTempHome } from '../../../support/homes.ts';
import { HEADER } from '../../../support/log-builder.ts';
import { type Row, writeLog } from '../../../support/log-file.ts';

const CALL = {
  rootCallId: 'r',
  parentCallId: 'r',
  subCallId: 's',
  name: 'read',
  arguments: {},
  isError: false,
};

test.for<[string, (text: string) => Row]>([
  ['tool/code-dispatch', (text) => ({ ...CALL, content: [{ type: 'text', text }] })],
  ['command/done', (text) => ({ commandId: 'c', kind: 'success', text })],
])('a log with another %s does not contain the original', async ([type, createData]) => {
  const writeLogWithText = async (text: string) => {
    const home = createTempHome();
    writeLog(home, [HEADER, { type, seq: 0, time: 1, data: createData(text) }]);
    return (await findLogs(home)).logs[0]!;
  };
  const original = await writeLogWithText('output');
  expect(containsLog(await writeLogWithText('output'), original, () => {})).toBe(true);
  expect(containsLog(await writeLogWithText('[pruned]'), original, () => {})).toBe(false);
});
