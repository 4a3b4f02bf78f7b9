import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { backdateLogs } from '../../support/homes.ts';
import { Random } from '../../support/random.ts';
import { MODEL } from '../../support/shaped-log.ts';
import { withDsh, type DshClient } from './dsh.ts';
import type { Script } from './scripts.ts';
import { samplePassage } from './sample-text.ts';

/** With this model DSH reaches its compaction threshold in a few turns. */
const SMALL_MODEL = 'small-window';
const SETTINGS = {
  'llm-deepseek': { models: [{ id: MODEL.model }, { id: SMALL_MODEL, contextWindow: 20_000 }] },
};

/** Simulates a user of DSH's web page. */
class User {
  /** Session ids by scenario. */
  readonly sessions: Record<string, string> = {};
  readonly random = new Random(1);
  dsh!: DshClient;
  workspaceId!: string;

  createMessage(script: Script) {
    return `[${script}] ${samplePassage(this.random, 25).join('').trim()}`;
  }

  async sendPrompts(id: string, ...scripts: Script[]) {
    for (const script of scripts) await this.dsh.prompt(id, this.createMessage(script));
  }

  async startSession(scenario: string, ...scripts: Script[]): Promise<string> {
    const { sessionId } = await this.dsh.callRpc('session.create', { workspaceId: this.workspaceId });
    this.sessions[scenario] = sessionId;
    await this.sendPrompts(sessionId, ...scripts);
    return sessionId;
  }

  async chooseModel(sessionId: string, model: string) {
    await this.dsh.callRpc('session.selectModel', { sessionId, ...MODEL, model });
  }

  /** Waits until a slow reply is streaming and some of its text is on disk. */
  async waitForStreamedText(id: string) {
    await this.dsh.waitForLastRow(id, 'text-chunks');
  }
}

async function spawnSubagent(user: User, script: Script) {
  const parent = await user.startSession(`subagent-${script}-parent`, 'chat', script);
  const child = (await user.dsh.listSessions()).find((item) => item.parentSessionId === parent);
  user.sessions[`subagent-${script}`] = child!.sessionId;
}

const SCENARIOS: ((user: User) => Promise<unknown>)[] = [
  (user) => user.startSession('chat', 'chat', 'chat', 'chat'),
  (user) => user.startSession('long', ...Array<Script>(12).fill('long')),
  (user) => user.startSession('tools', 'tools', 'chat'),
  (user) => user.startSession('empty'),
  (user) => user.startSession('compact-overflow', 'chat', 'tools', 'overflow', 'chat'),
  compactAutomatically,
  (user) => spawnSubagent(user, 'spawn'),
  (user) => spawnSubagent(user, 'inherit'),
  async (user) => {
    const sessionId = await user.startSession('renamed', 'chat');
    await user.dsh.callRpc('session.rename', { sessionId, title: 'Renamed 会话 🚀' });
    await user.sendPrompts(sessionId, 'chat');
  },
  async (user) => {
    const id = await user.startSession('compact-manual', 'chat', 'tools', 'chat');
    await user.dsh.runCommand(id, '/compact');
    await user.sendPrompts(id, 'chat');
  },
  async (user) => {
    const parent = await user.startSession('fork-parent', 'chat', 'tools');
    const { sessionId } = await user.dsh.callRpc('session.fork', { sessionId: parent });
    user.sessions.fork = sessionId;
    await user.sendPrompts(sessionId, 'chat');
    await user.sendPrompts(parent, 'chat');
  },
  async (user) => {
    const sessionId = await user.startSession('cancelled', 'chat');
    const cancel = user
      .waitForStreamedText(sessionId)
      .then(() => user.dsh.callRpc('session.cancel', { sessionId }));
    await Promise.all([user.dsh.prompt(sessionId, user.createMessage('slow'), 'aborted'), cancel]);
    await user.sendPrompts(sessionId, 'chat');
  },
  async (user) => {
    const id = await user.startSession('provider-errors', 'chat', 'flaky');
    await user.dsh.prompt(id, user.createMessage('refused'), 'error');
    await user.sendPrompts(id, 'chat');
  },
];

async function compactAutomatically(user: User) {
  const id = await user.startSession('compact-auto');
  await user.chooseModel(id, SMALL_MODEL);
  await user.sendPrompts(id, 'tools', 'long', 'long', 'long', 'chat');
  // The model chosen last is also the default for new sessions.
  await user.chooseModel(id, MODEL.model);
}

async function leaveStreaming(user: User, scenario: string) {
  const id = await user.startSession(scenario, 'chat');
  await user.dsh.send(id, user.createMessage('slow'));
  await user.waitForStreamedText(id);
}

/** Has DSH write 18 sessions into an empty home, and returns their ids by scenario. */
export async function runScenarios(home: string) {
  const user = new User();
  const workspace = join(home, 'workspace');
  mkdirSync(workspace, { recursive: true });
  writeFileSync(join(workspace, 'notes.md'), samplePassage(user.random, 600).join(''));
  writeFileSync(join(home, 'settings.yaml'), JSON.stringify(SETTINGS));
  const runWithDsh = (action: () => Promise<unknown>, signal?: NodeJS.Signals) =>
    withDsh(home, (dsh) => ((user.dsh = dsh), action()), signal);

  await runWithDsh(async () => {
    user.workspaceId = (
      await user.dsh.callRpc('workspace.create', { path: workspace })
    ).workspace.workspaceId;
    for (const scenario of SCENARIOS) await scenario(user);
  });
  await runWithDsh(async () => {
    for (const scenario of ['killed', 'killed-resumed']) await leaveStreaming(user, scenario);
  }, 'SIGKILL');
  await runWithDsh(() => user.sendPrompts(user.sessions['killed-resumed']!, 'chat'));
  backdateLogs(home);
  return user.sessions;
}
