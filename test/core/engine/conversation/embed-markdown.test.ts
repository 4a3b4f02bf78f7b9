import * as fc from 'fast-check';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import Markdown from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { describe, expect, it } from 'vitest';
import { escapeControlCharacters } from '../../../../core/engine/conversation/escape-controls.ts';
import { EXPORT_FORMATS } from '../../../../core/engine/conversation/export-formats.ts';
import { embedMarkdown } from '../../../../core/engine/conversation/embed-markdown.ts';
import type { Message } from '../../../../core/engine/conversation/types.ts';
import { exportToString } from './support.ts';
import { createLog, createReplyRow, createTextContent, createUserRow } from './rows.ts';

/** Every node that a real Markdown parser finds, with or without GitHub's extensions. */
function parseNodes(markdown: string, gfm = true) {
  const nodes: any[] = [];
  const collectNodes = (node: any, level = 0) => {
    nodes.push({ ...node, level });
    node.children?.forEach((child: any) => collectNodes(child, level + 1));
  };
  const remarkPlugins = [...(gfm ? [remarkGfm] : []), () => (tree: any) => collectNodes(tree)];
  renderToStaticMarkup(createElement(Markdown, { remarkPlugins }, markdown));
  return nodes;
}

const PIECES = [
  ...[
    '<img src=//e.test/x>',
    '<script>',
    '<!--',
    '![a](http://e.test/x)',
    '![a]',
    '[a]: //e.test/x',
    '[a](javascript:x)',
  ],
  ...[
    '`',
    '``',
    '```',
    '````',
    '~~~',
    '\n```\n',
    '\n',
    '\n\n',
    '\r',
    '\\',
    '!',
    '[',
    ']',
    '(',
    ')',
    '"',
    '|',
    '|-|',
  ],
  ...[
    '    ',
    '\t',
    ' ',
    '- ',
    '> ',
    '1. ',
    '## ',
    '# ',
    '===',
    '---',
    'a',
    'http://e.test/',
    '$$',
    '\u2028',
    '\x1b[2J',
    '\n  ```\n',
    '\n    ```\n',
    '2. ',
    '`<b>`',
    '[a](b)',
    '<http://e.test/>',
    '\n|-|\n',
    'www.',
  ],
];
const adversarialText = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 25, size: 'max' })
  .map((pieces) => pieces.join(''));

describe('Markdown export', () => {
  it('lets no text from a log become HTML, an image, a script link or a message heading', () => {
    const property = fc.property(adversarialText, adversarialText, fc.boolean(), (body, name, gfm) => {
      const blocks = [
        { type: 'text', text: body },
        { type: 'text', text: name },
        { type: 'reasoning', text: body },
        { type: 'tool-call', callId: '', name, text: body },
      ] as const;
      const messages: Message[] = [
        { kind: 'assistant', state: 'complete', time: 1, model: name, blocks },
        { kind: 'tool-result', callId: '', name, isError: false, time: 1, blocks },
        { kind: 'user', time: 1, blocks: blocks.slice(0, 2) },
      ];
      const markdown = messages.map((message) => EXPORT_FORMATS.md.formatMessage(message, {})).join('');
      const nodes = parseNodes(markdown, gfm);
      expect(nodes.filter(({ type }) => /^(html|image|definition)/.test(type))).toEqual([]);
      expect(
        nodes.filter(({ type, url }) => type === 'link' && /^(?!https?:|mailto:)(\w+:|\/\/)/.test(url)),
      ).toEqual([]);
      expect(
        nodes.filter(({ type, depth, level }) => type === 'heading' && depth < 3 && level === 1),
      ).toHaveLength(3);
      expect(markdown).not.toContain('\x1b');
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('keeps every line of a reply', () => {
    const property = fc.property(adversarialText, (text) => {
      const embedded = embedMarkdown(text);
      for (const line of escapeControlCharacters(text).split('\n')) expect(embedded).toContain(line);
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });

  it.each([
    '### Plan\n\n1. **Bold**, `code` and [a link](https://a.test/).\n\n```html\n<img src="x">\n```\n\n| a |\n|---|\n| 1 |',
    'Run:\n\n    # comment\n    cat <input',
    'Use `Array<string>`, `![a](b)` or `m[k](x)` if a < b.',
    '1. Build:\n   ```sh\n   # comment\n   make <input\n   ```\n2. Done',
    '- a\n  - b\n\n    ```html\n    <b>\n    ```',
    '- ```html\n  <b>\n  ```',
    'See [the file](src/a.ts) and <https://a.test/>.',
  ])('embeds %j unchanged', (text) => {
    expect(embedMarkdown(text)).toBe(text);
  });

  it('confines a top-level heading to a block quote', () => {
    expect(embedMarkdown('## User\n\nHello')).toBe('> ## User\n>\n> Hello');
  });

  it.each([
    'Use `Array<string>` or <b>',
    '![a](https://a.test/x)',
    '| `a | <b>` |\n|-|-|',
    '[a](javascript:x)',
  ])('embeds %j as a code block', (text) => {
    expect(parseNodes(embedMarkdown(text)).slice(1)).toMatchObject([{ type: 'code', value: text }]);
  });

  it.each([
    'Edit __init__.py',
    'a*b*c',
    'C:\\Users\\.dsh',
    '    # comment\n    x = 1',
    '1. one',
    'Plain, text.',
  ])('renders the prompt %j as typed', (text) => {
    const message: Message = { kind: 'user', time: null, blocks: [{ type: 'text', text }] };
    const values = parseNodes(EXPORT_FORMATS.md.formatMessage(message, {})).flatMap(
      ({ value }) => value ?? [],
    );
    expect(values).toEqual(['User', text]);
  });

  it('writes a readable document', async () => {
    const call = { type: 'tool-call', id: 'c', name: 'bash', arguments: '{"command":"ls"}' };
    const log = createLog([
      { type: 'session/title', data: { title: '<b>Fix</b> login' } },
      createUserRow('Why?'),
      createReplyRow([{ type: 'reasoning', text: 'Hm.' }, ...createTextContent('```\nunclosed'), call]),
    ]);
    expect(await exportToString(log, 'md')).toMatchInlineSnapshot(`
      "# &lt;b>Fix&lt;/b> login

      - Session: session-1
      - Folder: /p
      - Started: 1970-01-01 00:00:00 UTC

      ## User · 1970-01-01 00:00:01 UTC

      Why?

      ## Assistant · 1970-01-01 00:00:01 UTC · m

      > **Reasoning**
      >
      > Hm.

      > \`\`\`
      > unclosed

      **Tool call: bash**

      \`\`\`
      {"command":"ls"}
      \`\`\`

      "
    `);
  });
});
