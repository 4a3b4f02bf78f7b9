/** Runs the real `dsh web` against the mock model, and talks to it as its browser page does. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { basename, delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { getOracleDirectory } from '../../oracles/install.ts';
import { createTempDirectory, findLogs } from '../../support/homes.ts';
import { readRows, type Row } from '../../support/log-file.ts';
import { waitUntil } from '../../support/wait-until.ts';
import { startMockModel } from './mock-model.ts';

const TURN_TIMEOUT_MS = 100_000;

export class DshClient {
  readonly #home: string;
  readonly #url: string;
  /** By session id: the `messages` of each request that the model was sent. */
  readonly requests: Map<string, Row[][]>;

  constructor(home: string, url: string, requests: Map<string, Row[][]>) {
    this.#home = home;
    this.#url = url;
    this.requests = requests;
  }

  async callRpc(method: string, payload: Row = {}): Promise<Row> {
    const response = await fetch(`${this.#url}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    });
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`);
    const { result } = (await response.json()) as Row;
    if (!result.ok) throw new Error(`${method}: ${result.error.code}: ${result.error.message}`);
    return result.value;
  }

  async listSessions(): Promise<Row[]> {
    return (await this.callRpc('session.list')).items;
  }

  async readLastEvents(sessionId: string): Promise<Row[]> {
    const { events } = await this.callRpc('session.history', { sessionId, maxMessages: 1 });
    return events.map(({ event }: Row) => event);
  }

  async send(sessionId: string, text: string) {
    await this.callRpc('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] });
  }

  /** Sends a message and waits for its turn to end as `expected`. */
  async prompt(sessionId: string, text: string, expected = 'completed') {
    const lastSeq = (await this.readLastEvents(sessionId)).at(-1)?.seq ?? -1;
    await this.send(sessionId, text);
    const { data } = await waitUntil(async () => {
      const { running } = (await this.listSessions()).find((item) => item.sessionId === sessionId)!;
      assert.ok(!running, `${sessionId} is still running`);
      const turnEnd = (await this.readLastEvents(sessionId)).findLast(
        ({ type, seq }) => type === 'turn/end' && seq > lastSeq,
      );
      assert.ok(turnEnd, `${sessionId} has no turn/end after seq ${lastSeq}`);
      return turnEnd;
    }, TURN_TIMEOUT_MS);
    if (data.reason.kind !== expected) throw new Error(`The turn ended with ${JSON.stringify(data.reason)}.`);
  }

  async runCommand(sessionId: string, line: string) {
    const { result } = await this.callRpc('commands/execute', {
      args: { agentId: sessionId, line, images: [] },
    });
    if (result.kind !== 'success') throw new Error(`${line}: ${result.text}`);
  }

  /** Loads a session and leaves it idle, as opening it in the page does. Reading history alone leaves it cold. */
  async loadSession(sessionId: string) {
    await this.callRpc('session.history', { sessionId });
    await this.callRpc('session.models', { sessionId });
    // Loading appends this event, unless the log already ends with it.
    await this.waitForLastRow(sessionId, 'session/end-seed');
  }

  /** Waits until the last row of the session's log on disk has the given `type`. */
  async waitForLastRow(sessionId: string, type: string) {
    await waitUntil(() => {
      const path = findLogs(this.#home).find((candidate) => basename(dirname(candidate)) === sessionId)!;
      assert.equal(readRows(path).at(-1)!.type, type);
    });
  }
}

/** Runs `use` while DSH serves `home`, then sends `signal` and waits for DSH to exit. */
export async function withDsh<T>(
  home: string,
  use: (dsh: DshClient) => Promise<T>,
  signal: NodeJS.Signals = 'SIGTERM',
) {
  const model = await startMockModel();
  const program = join(getOracleDirectory('real-dsh'), 'node_modules/.bin/dsh');
  const child = spawn(program, ['web', '--no-open', '--host', '127.0.0.1', '--port', '0'], {
    cwd: home,
    stdio: ['ignore', 'pipe', 'inherit'],
    // Nothing else is inherited, so no real key, proxy or personal setting reaches DSH.
    env: {
      PATH: dirname(process.execPath) + delimiter + process.env.PATH,
      HOME: home,
      TMPDIR: createTempDirectory('real-dsh'),
      DSH_HOME: home,
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'dummy',
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_SEARCH_BASE_URL: model.url,
    },
  });
  const exited = once(child, 'exit');
  const stop = () => child.kill(signal);
  process.once('exit', stop);
  try {
    const url = await new Promise<string>((resolve, reject) => {
      createInterface(child.stdout).on('line', (line) => {
        const address = /dsh web: (http:\S+)/.exec(line)?.[1];
        if (address) resolve(address);
      });
      exited.then(
        () => reject(new Error(`DSH exited during start-up (${child.signalCode ?? child.exitCode}).`)),
        reject,
      );
    });
    return await use(new DshClient(home, url, model.requests));
  } finally {
    stop();
    await exited;
    process.off('exit', stop);
    model.close();
  }
}

/** The system prompt names the port that DSH happened to get. */
const removePort = (message: Row) =>
  message.role === 'system'
    ? { ...message, content: message.content.replace(/127\.0\.0\.1:\d+/g, '') }
    : message;

/** Adds a turn to each session that is not a subagent's, and returns the model's requests by session id. */
export async function continueSessions(dsh: DshClient, ids?: string[], prompt = '[chat] Please continue.') {
  ids ??= (await dsh.listSessions())
    .filter(({ origin }) => origin !== 'subagent')
    .map(({ sessionId }) => sessionId);
  await Promise.all(ids.map((id) => dsh.prompt(id, prompt)));
  return Object.fromEntries(
    ids.map((id) => [id, dsh.requests.get(id)!.map((messages) => messages.map(removePort))]),
  );
}
