import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePsListing, parseWindowsCommandLine } from '../../../../core/dsh/process/parse-process-list.ts';
import { mightBeDsh, identifyDsh } from '../../../../core/dsh/process/identify-dsh.ts';

const BIN = '/usr/lib/node_modules/@deepseek-ai/dsh/lib/bin.js';
const HOST = '/opt/My App/resources/node_modules/@deepseek-ai/dsh-desktop-host/lib';

/** Arguments are separated by `|`. Each case is tried as Linux gives it, and joined as macOS does. */
const CASES = {
  DSH: [
    `node|${BIN}|web`,
    `node|${BIN}`,
    'node|/usr/local/bin/dsh|--profile|headless|fix a/b.js',
    '/home/li lei/.nvm/versions/node/v24.1.0/bin/node|/home/li lei/p/node_modules/.bin/dsh|web',
    'node|/Users/li/Next.js projects/node_modules/.bin/dsh|web',
    `nodejs|--max-old-space-size=8192|--expose-internals|${BIN}|web`,
    `node|--inspect-port|9230|-r|/a b/hook.js|--import=./c.mjs|--|${BIN}`,
    `node-22|--require=/a b/hook.js|${BIN}`,
    'node|--import|tsx/esm|apps/cli/src/bin.ts|web',
    'node|lib/bin.js|web',
    `bun|run|${BIN}`,
    `/opt/Some Shell/some-shell|${BIN}|--profile=web`,
  ],
  'DSH launcher': [
    'npm|exec|@deepseek-ai/dsh|web',
    'node|/usr/bin/npx|-y|@deepseek-ai/dsh@0.1.5-rc.2|web',
    'node|/a b/npm/bin/npx-cli.js|--package=@deepseek-ai/dsh@latest|dsh|web',
    'node|/usr/lib/node_modules/pnpm/bin/pnpm.cjs|dlx|@deepseek-ai/dsh|web',
    'pnpm|--package=@deepseek-ai/dsh|dlx|dsh',
  ],
  'DeepSeek Harness desktop': [
    '/Applications/DeepSeek Harness.app/Contents/MacOS/DeepSeek Harness',
    `/opt/My App/app|--expose-internals|${HOST}/index.js`,
    `node|${HOST}/cli.js`,
  ],
  'DSH Desktop': [
    '/Applications/DSH Desktop.app/Contents/MacOS/DSH Desktop|--hidden',
    '/opt/DSH Desktop/dsh-desktop',
    'DSH Desktop',
    'node|/opt/x/harness-node-entry.mjs|/opt/x/entry.js',
  ],
  'DSH Python SDK': [
    '/venv/site-packages/bin/deepseek-harness-sdk-runtime-linux-x64|--stdio',
    '/my venv/dsh-jsonrpc-agent-pkg-macos-arm64',
  ],
};

const NOT_DSH = [
  `vim|${BIN}`,
  `/usr/bin/vim|${BIN}|web`,
  `/usr/bin/some-editor|${BIN}`,
  'vim|/opt/DSH Desktop',
  '/usr/bin/git|-C|src/dsh-desktop|log',
  '/usr/bin/less|notes/DSH Desktop',
  `grep|-r|node ${BIN} web|.`,
  `/usr/bin/grep|node|${BIN}`,
  'tail|-f|/home/li/.dsh/logs/dsh',
  `/usr/share/code/code|${HOST}/index.js`,
  'code|/src/deepseek-harness',
  '/usr/bin/dsh|-g|web|uptime',
  'dsh|web',
  'node|/usr/local/bin/dsh-vacuum|vacuum|--home|/data/dsh',
  'node|/a b/dsh-vacuum/dist/dsh-vacuum.js|scan|--home|/usr/bin/dsh',
  '/Applications/DSH Vacuum.app/Contents/MacOS/DSH Vacuum',
  `node|--enable-source-maps|/p/node_modules/.bin/eslint|${BIN}`,
  `node|--no-warnings|editor.js|${BIN}`,
  'npm|install|@deepseek-ai/dsh',
  'node|/usr/bin/npm|i|-g|@deepseek-ai/dsh@latest',
  'node|/usr/bin/npx|@deepseek-ai/dsh-session',
  'node|/srv/other/lib/bin.js|web',
  '',
];

describe.each([
  ['exact', (text: string) => text.split('|')],
  ['joined', (text: string) => text.replaceAll('|', ' ')],
])('%s arguments', (_, toCommand) => {
  test.each(Object.entries(CASES).flatMap(([label, texts]) => texts.map((text) => [text, label])))(
    '%s is %s',
    (text, label) => expect(identifyDsh({ pid: 1, command: toCommand(text) })).toBe(label),
  );

  test.each(NOT_DSH)('%s is not DSH', (text) => {
    expect(identifyDsh({ pid: 1, command: toCommand(text) })).toBeUndefined();
  });

  test('a megabyte of arguments changes nothing', () => {
    const prompt = '|word'.repeat(200_000);
    expect(identifyDsh({ pid: 1, command: toCommand(`/x/dsh-tool${prompt}`) })).toBeUndefined();
    expect(identifyDsh({ pid: 1, command: toCommand(`node|${BIN}${prompt}`) })).toBe('DSH');
  });

  test('no directory name, flag or prompt hides DSH', async () => {
    const word = fc.constantFrom(
      'a',
      'My',
      '工作',
      'Next.js',
      '-',
      '-old',
      'bin',
      'node',
      'code',
      '(x86)',
      'web',
    );
    const name = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(' '));
    const directory = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `/${names.join('/')}`);
    const flags = fc.subarray(['--no-warnings', '--stack-size=900', '-r|./a.js', '--import|tsx', '-C|dev']);
    const entry = fc.constantFrom('@deepseek-ai/dsh/lib/bin.js', '.bin/dsh', 'bin/dsh');
    await fc.assert(
      fc.property(
        directory,
        flags,
        directory,
        entry,
        fc.string(),
        (nodeDirectory, flags, dshDirectory, entry, prompt) => {
          const text = [
            `${nodeDirectory}/node`,
            ...flags,
            `${dshDirectory}/${entry}`,
            '--profile',
            'x',
            prompt,
          ].join('|');
          expect(identifyDsh({ pid: 1, command: toCommand(text) })).toBe('DSH');
        },
      ),
      { seed: 1, numRuns: 2000 },
    );
  });
});

const classifyProcesses = (processes: ReturnType<typeof parsePsListing>) =>
  Object.fromEntries(
    processes.map((info) => [info.pid, identifyDsh(info) ?? (mightBeDsh(info) ? 'maybe' : 'no')]),
  );

test('a macOS listing', () => {
  const listing = `    1 Ss   /sbin/launchd
  412 S    /Applications/Visual Studio Code.app/Contents/MacOS/Electron /Users/li/src/dsh/README.md
  530 S    /Applications/DSH Desktop.app/Contents/Frameworks/DSH Desktop Helper (GPU).app/Contents/MacOS/DSH Desktop Helper (GPU) --type=gpu-process
 7001 S+   npm exec @deepseek-ai/dsh web     
 7020 S+   node /Users/li lei/.npm/_npx/1e7f/node_modules/.bin/dsh web
 7100 Z    (node)
 7101 ?E   (node)
 7102 S    (node)
81234 R+   /bin/ps -axww -o pid= -o stat= -o args=
`;
  expect(classifyProcesses(parsePsListing(listing))).toEqual({
    1: 'no',
    412: 'no',
    530: 'DSH Desktop',
    7001: 'DSH launcher',
    7020: 'DSH',
    7102: 'maybe',
    81234: 'no',
  });
});

test('a Windows listing', () => {
  const node = String.raw`"C:\Program Files\nodejs\node.exe"`;
  const bin = String.raw`C:\Users\张 三\AppData\Roaming\npm\\node_modules\@deepseek-ai\dsh\lib\bin.js`;
  const rows = [
    ['System Idle Process', null, 'no'],
    ['node.exe', `"node"   "${bin}" web`, 'DSH'],
    ['node.exe', `${node.replaceAll('"', '')} --no-warnings "${bin}"`, 'DSH'],
    ['node.exe', `node  "${bin}" --profile x "say \\"hi"`, 'DSH'],
    [
      'node.exe',
      String.raw`${node} "C:\Program Files\nodejs/node_modules/npm/bin/npx-cli.js" @deepseek-ai/dsh web`,
      'DSH launcher',
    ],
    [
      'node.exe',
      String.raw`${node} "C:\Program Files\nodejs\node_modules\npm\bin\npm-cli.js" i -g @deepseek-ai/dsh`,
      'no',
    ],
    ['node.exe', null, 'maybe'],
    ['DeepSeek Harness.exe', null, 'DeepSeek Harness desktop'],
    ['DSH Desktop.exe', String.raw`"D:\Apps\DSH Desktop\DSH Desktop.exe" --type=utility`, 'DSH Desktop'],
    ['deepseek-harness-sdk-runtime-win-x64.exe', 'runtime', 'DSH Python SDK'],
    ['Code.exe', String.raw`"C:\Microsoft VS Code\Code.exe" "${bin}"`, 'no'],
    ['notepad++.exe', `notepad++ "${bin}"`, 'no'],
    ['DSH Vacuum.exe', String.raw`"C:\Programs\DSH Vacuum\DSH Vacuum.exe"`, 'no'],
  ];
  const processes = rows.map(([name, commandLine], pid) =>
    commandLine
      ? { pid, command: parseWindowsCommandLine(name!, commandLine) }
      : { pid, command: [name!], argumentsHidden: true },
  );
  expect(classifyProcesses(processes)).toEqual({ ...rows.map((row) => row[2]) });
});
