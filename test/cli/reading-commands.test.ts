import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { main } from '../../cli/main.ts';
import { PROJECT_DIRECTORY } from '../support/built-cli.ts';
import { vacuumAll } from '../support/operations.ts';
import { createTempDirectory, createTempHome } from '../support/homes.ts';
import { parseLines } from '../support/log-file.ts';
import { makeLog } from '../support/shaped-log.ts';
import { getLogAddress, readPagesBackward } from '../core/engine/conversation/support.ts';
import {
  createLog,
  createReplyRow,
  createTextContent,
  createUserRow,
} from '../core/engine/conversation/rows.ts';

async function runCommand(home: string, args: string[], signal = new AbortController().signal) {
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const outputs = Promise.all([readAll(stdout), readAll(stderr)]);
  const listProcesses = async () => [{ pid: 4242, command: ['node', '/usr/local/bin/dsh', 'web'] }];
  const status = await main([...args, '--home', home], {
    stdin,
    stdout,
    stderr,
    env: {},
    listProcesses,
    signal,
  });
  stdout.end();
  stderr.end();
  const [out, err] = await outputs;
  return { status, out, err };
}

function createLongSession() {
  const home = createTempHome();
  const { id, path } = makeLog(home, 'small', { scale: 30 });
  return { home, path, session: ['--session', id.slice(8, 14)] };
}

const SESSION_ARGS = ['--session', 'session-1'];

describe('show', () => {
  it('prints the last 50 messages, any other number, and those before a cursor', async () => {
    const { home, path, session } = createLongSession();
    const allMessages = await readPagesBackward(getLogAddress(home, path));
    expect(allMessages.length).toBeGreaterThan(600);
    const runShow = (...args: string[]) => runCommand(home, ['show', ...session, '--json', ...args]);

    const last = await runShow();
    expect([last.status, parseLines(last.out)]).toEqual([0, allMessages.slice(-50)]);
    const [, cursor] = /--before (\S+)/.exec(last.err)!;
    expect(parseLines((await runShow('--before', cursor!, '--limit', '520')).out)).toEqual(
      allMessages.slice(-570, -50),
    );
    const everything = await runShow('--limit', '99999');
    expect([parseLines(everything.out), everything.err]).toEqual([allMessages, '']);

    await vacuumAll(home);
    expect(await runShow('--before', cursor!)).toMatchObject({
      status: 2,
      out: '',
      err: expect.stringContaining('rewritten'),
    });
  });

  it('escapes terminal and bidirectional control characters in every field', async () => {
    const controlText = '\x1b]0;x\x07\x9b2J\r\u202e\u2066\x08\nUser';
    const { home } = createLog([
      createUserRow(controlText),
      createReplyRow([
        { type: 'tool-call', id: controlText, name: controlText, arguments: controlText },
        { type: controlText },
      ]),
      { type: 'turn/end', data: { reason: { kind: controlText, error: { message: controlText } } } },
    ]);
    for (const command of [
      ['show'],
      ['show', '--full'],
      ['show', '--json'],
      ['export'],
      ['export', '--json'],
    ]) {
      const { out } = await runCommand(home, [...command, ...SESSION_ARGS]);
      expect(out).toContain('\\u001b');
      expect(out).toMatch(/^[ -~\n·]+$/);
    }
    expect((await runCommand(home, ['show', '--full', ...SESSION_ARGS])).out.match(/^User/gm)).toHaveLength(
      1,
    );
  });

  it('collapses reasoning unless --full is given', async () => {
    const reasoning = 'think '.repeat(100).trim();
    const { home } = createLog([
      createReplyRow([{ type: 'reasoning', text: reasoning }, ...createTextContent('one\ntwo')]),
    ]);
    const { out } = await runCommand(home, ['show', ...SESSION_ARGS]);
    expect(out).toMatch(/^Assistant · .* · m\n {2}\[Reasoning\] think .*\(\+499\)\n {2}one\n {2}two\n\n$/);
    expect((await runCommand(home, ['show', '--full', ...SESSION_ARGS])).out).toContain(reasoning);
  });

  it('prints what is readable of a damaged log, and exits with 1', async () => {
    const { home, file } = createLog([createUserRow('still here')]);
    appendFileSync(file, Buffer.alloc(100));
    for (const command of ['show', 'export']) {
      const { status, out, err } = await runCommand(home, [command, ...SESSION_ARGS]);
      expect(out).toMatch(/still here[^]*Damaged part/);
      expect([status, err]).toEqual([1, expect.stringContaining('1 part of the log could not be read')]);
    }
  });

  it('reports the path of an empty log, and exits with 1', async () => {
    const { home, path, file } = createLog([createUserRow('q')]);
    writeFileSync(file, '');
    const { status, err } = await runCommand(home, ['show', ...SESSION_ARGS]);
    expect([status, err]).toEqual([1, `${path}: session.jsonl.zstd is empty\n`]);
  });

  it('falls back to an older generation when the newest is empty, with a warning', async () => {
    const { home, file } = createLog([createUserRow('old')]);
    writeFileSync(file.replace('session.jsonl', 'session.v3.jsonl'), '');
    const { status, out, err } = await runCommand(home, ['show', ...SESSION_ARGS]);
    expect([status, out, err]).toEqual([
      0,
      expect.stringContaining('old'),
      expect.stringContaining('session.v3'),
    ]);
  });

  it.each([
    [['show'], '--session'],
    [['show', '--session', 'nobody'], 'No session matches'],
    [['show', ...SESSION_ARGS, ...SESSION_ARGS], 'one session at a time'],
    [['show', ...SESSION_ARGS, '--limit', '0'], 'whole number'],
    [['show', ...SESSION_ARGS, '--before', '42'], 'not a cursor'],
    [['export', ...SESSION_ARGS, '--format', 'pdf'], 'md, jsonl'],
    [['export', ...SESSION_ARGS, '--format', 'md', '--json'], 'needs --output'],
  ])('rejects %j', async (args, expectedMessage) => {
    expect(await runCommand(createLog([createUserRow('q')]).home, args)).toEqual({
      status: 2,
      out: '',
      err: expect.stringContaining(expectedMessage),
    });
  });
});

describe('export', () => {
  it('writes the same to a file as to a pipe, before and after a vacuum', async () => {
    const { home, session } = createLongSession();
    const formats = ['md', 'jsonl'];
    const piped = await Promise.all(
      formats.map((format) => runCommand(home, ['export', ...session, '--format', format])),
    );
    await vacuumAll(home);
    for (const [index, format] of formats.entries()) {
      const file = join(createTempDirectory(), `out.${format}`);
      expect(await runCommand(home, ['export', ...session, '--output', file])).toMatchObject({
        status: 0,
        out: '',
      });
      expect(readFileSync(file, 'utf8')).toBe(piped[index]!.out);
      expect(await runCommand(home, ['export', ...session, '--output', file])).toMatchObject({ status: 2 });
      expect(await runCommand(home, ['export', ...session, '--output', file, '--force'])).toMatchObject({
        status: 0,
      });
    }
  });

  it('leaves no file when interrupted', async () => {
    const directory = createTempDirectory();
    const args = ['export', ...SESSION_ARGS, '--output', join(directory, 'out.md')];
    expect(await runCommand(createLog([createUserRow('q')]).home, args, AbortSignal.abort())).toMatchObject({
      status: 130,
    });
    expect(readdirSync(directory)).toEqual([]);
  });

  it('ends quietly when the pipe closes', async () => {
    const { home, session } = createLongSession();
    const child = spawn(process.execPath, [
      join(PROJECT_DIRECTORY, 'cli/bin.ts'),
      'export',
      '--home',
      home,
      ...session,
    ]);
    child.stdout.once('data', () => child.stdout.destroy());
    const [stderr, [status]] = await Promise.all([readAll(child.stderr), once(child, 'exit')]);
    expect([status, stderr]).toEqual([0, '']);
  });
});
