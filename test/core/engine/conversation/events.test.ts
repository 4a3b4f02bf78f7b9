import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { getWorkspaceFilePath, readWorkspaceState } from '../../../../core/dsh/home/workspace-file.ts';
import { formatMessage } from '../../../../cli/views/message.ts';
import { archiveSession, createLog, createProgramRows, createTextContent, createUserRow } from './rows.ts';
import { exportToString, readConversation, readTestHeader } from './support.ts';

describe('sub-calls, commands and deliverables', () => {
  it.each(['tool/ptc-dispatch', 'tool/code-dispatch'])('reads %s events', async (eventType) => {
    const caller = {
      rootCallId: 'c1',
      parentCallId: 'c1',
      parentName: 'run_code',
      parentDescription: 'Read the notes',
    };
    expect((await readConversation(createLog(createProgramRows(eventType)), 2)).slice(2)).toMatchObject([
      {
        kind: 'sub-call',
        subCallId: 'c1:ptc:1',
        ...caller,
        blocks: [{ name: 'read', text: '{"path":"read.txt"}' }],
      },
      { kind: 'sub-call', subCallId: 'c1:ptc:1:1', parentName: 'read' },
      { kind: 'sub-result', isError: true, blocks: [{ text: 'no access' }, { text: 'Denied by policy' }] },
      { kind: 'sub-result', subCallId: 'c1:ptc:1', isError: false, blocks: createTextContent('line one') },
      { kind: 'sub-call', subCallId: 'c1:ptc:2' },
      { kind: 'deliverables', blocks: [{ type: 'file', text: '/p/__a__.md' }, { text: 'Summary' }] },
      { kind: 'tool-result', name: 'run_code' },
      { kind: 'command', name: 'plan', blocks: createTextContent('/plan off') },
      { kind: 'command-result', isError: true, blocks: createTextContent('Plan mode is not on.') },
      { kind: 'command', blocks: createTextContent('/compact') },
    ]);
  });

  it('includes the arguments in a result that has no start event', async () => {
    const rows = createProgramRows().filter(({ type }) => !type.endsWith('-start'));
    expect((await readConversation(createLog(rows)))[3]!.blocks).toMatchObject([
      { type: 'tool-call', text: '{"path":"read.txt"}' },
      { text: 'line one' },
    ]);
  });

  it('nests sub-calls in Markdown and in the terminal', async () => {
    const log = createLog(createProgramRows());
    expect((await exportToString(log, 'md')).match(/^###+ [^·]+/gm)!.slice(0, 3)).toEqual([
      '### Call in run\\_code (Read the notes) ',
      '#### Call in read ',
      '#### Error of stat in read ',
    ]);
    expect(formatMessage((await readConversation(log))[2] as any, {})).toBe(
      '| Call in run_code (Read the notes) · 1970-01-01 00:00:01 UTC\n|   [Tool call: read] {"path":"read.txt"}\n\n',
    );
  });
});

describe('session marks', () => {
  it.each([
    [{ origin: 'subagent', parentSession: 'p' }, 'subagent', 'Subagent session'],
    [{ origin: 'side', parentSession: 'p', isSeeded: true }, 'side', 'Side conversation'],
    [{ origin: 'rewind', parentSession: 'p', isSeeded: true }, 'rewind', 'Rewind'],
    [{ isSeeded: true }, 'fork', 'Fork'],
    [{ seedLength: 1, parentSession: 'p' }, 'fork', 'Fork'],
    [{ isSeeded: false }, undefined, undefined],
    [{ origin: 'future', parentSession: 'p' }, undefined, undefined],
  ])('the header fields %j give the origin %s', async (headerFields: any, origin, label) => {
    const log = createLog([createUserRow('q')], { headerFields });
    for (const marks of [await readTestHeader(log), JSON.parse(await exportToString(log, 'jsonl'))])
      expect([marks.origin, marks.parentSession]).toEqual([origin, headerFields.parentSession]);
    const markdown = await exportToString(log, 'md');
    expect(/- Origin: (.*)/.exec(markdown)?.[1]).toBe(label);
    expect(/- Parent session: (.*)/.exec(markdown)?.[1]).toBe(headerFields.parentSession);
  });

  it('follows the workspace file although the summary is cached', async () => {
    const log = createLog([createUserRow('q')]);
    expect((await readTestHeader(log)).isArchived).toBeUndefined();
    archiveSession(log.home, 'session-1');
    expect((await readTestHeader(log)).isArchived).toBe(true);
    expect(await exportToString(log, 'md')).toContain('- Status: Archived');
    expect(JSON.parse(await exportToString(log, 'jsonl')).archived).toBe(true);

    writeFileSync(getWorkspaceFilePath(log.home), '{');
    expect((await readWorkspaceState(log.home)).error).toContain('not valid JSON');
    expect((await readTestHeader(log)).isArchived).toBeUndefined();
  });
});
