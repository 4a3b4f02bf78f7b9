/** One reply of the mock model. `think` and `say` count tokens. */
export interface Reply {
  think?: number;
  say?: number;
  msPerToken?: number;
  calls?: { name: string; input: object }[];
  /** Close the connection before the reply is complete. */
  drop?: boolean;
  failure?: { status: number; message: string };
}

const createBashCall = (command: string) => ({
  name: 'bash',
  input: { command, description: `Run ${command}` },
});
const createTodoCall = (status: string) => ({
  name: 'todo_write',
  input: { todos: [{ content: 'Survey the workspace', status }] },
});
const createSubagentReply = (name: string, prompt: string): Reply => ({
  calls: [{ name, input: { description: 'Survey the workspace', prompt, run_in_background: false } }],
});
const createErrorReply = (status: number, message: string): Reply => ({ failure: { status, message } });

/** A prompt that starts with `[name]` gets these replies, one per request, and after them a plain answer. */
export const SCRIPTS = {
  chat: [],
  long: [
    { think: 700, say: 60, calls: [createBashCall('seq 1 40')] },
    { think: 500, say: 900 },
  ],
  slow: [{ think: 30, say: 5000, msPerToken: 20 }],
  tools: [
    { say: 0, calls: [createTodoCall('in_progress'), createBashCall('ls')] },
    { calls: [{ name: 'read', input: { file_path: 'notes.md' } }, createBashCall('ls no-such-file')] },
    { say: 0, calls: [createBashCall('seq 1 4000'), createTodoCall('completed')] },
  ],
  spawn: [createSubagentReply('subagent', '[tools] Survey the workspace.')],
  inherit: [createSubagentReply('subagent_fork', '[chat] Sum up the conversation.')],
  flaky: [createErrorReply(503, 'Server overloaded'), { drop: true }],
  refused: [createErrorReply(400, 'Invalid request')],
  overflow: [createErrorReply(400, "This model's maximum context length was exceeded")],
} satisfies Record<string, Reply[]>;

export type Script = keyof typeof SCRIPTS;
