import { globSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { MODULES } from '../../tools/lint/layers.js';

const PROJECT_DIRECTORY = join(import.meta.dirname, '../..');

/** Maps each directory of core/ to the other directories that it imports, type-only imports included. */
function readImportGraph() {
  const graph = new Map<string, Set<string>>();
  for (const file of globSync('core/**/*.ts', { cwd: PROJECT_DIRECTORY })) {
    const directory = dirname(file);
    const imported = graph.getOrInsert(directory, new Set());
    for (const { fileName } of ts.preProcessFile(readFileSync(join(PROJECT_DIRECTORY, file), 'utf8'))
      .importedFiles) {
      if (fileName.startsWith('.')) imported.add(dirname(join(directory, fileName)));
    }
    imported.delete(directory);
  }
  return graph;
}

/** Returns the nodes of one cycle, with the first repeated at the end, or undefined if `graph` has none. */
function findCycle(graph: Map<string, Set<string>>) {
  const visited = new Set<string>();
  function visitNodes(nodes: Iterable<string>, stack: string[]): string[] | undefined {
    for (const node of nodes) {
      if (stack.includes(node)) return [...stack.slice(stack.indexOf(node)), node];
      if (visited.has(node)) continue;
      visited.add(node);
      const cycle = visitNodes(graph.get(node) ?? [], [...stack, node]);
      if (cycle) return cycle;
    }
  }
  return visitNodes(graph.keys(), []);
}

describe('the directories of core/', () => {
  test('have no import cycle', () => {
    expect(findCycle(readImportGraph())).toBeUndefined();
  });

  test('have a cycle once base/errors imports app/service', () => {
    const graph = readImportGraph();
    graph.get(join('core/base/errors'))!.add(join('core/app/service'));
    expect(findCycle(graph)).toContain(join('core/base/errors'));
  });

  test('match MODULES', () => {
    const modules = readImportGraph()
      .keys()
      .map((directory) => relative('core', directory).split(sep).slice(0, 2).join('/'));
    expect(new Set(modules)).toEqual(new Set(MODULES));
  });
});

describe('the layer rule in eslint.config.js', () => {
  const eslint = new ESLint({
    cwd: PROJECT_DIRECTORY,
    // The linted files do not exist on disk, and the rule needs no type information.
    overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
    ruleFilter: ({ ruleId }) => ruleId === 'layers/import-order',
  });

  async function lintSource(filePath: string, source: string) {
    const [result] = await eslint.lintText(source, { filePath });
    return result!.messages.map(({ messageId, message }) => messageId ?? message);
  }

  test.each([
    "import { value } from 'PATH';",
    "import type { Value } from 'PATH';",
    "export { value } from 'PATH';",
    "export * from 'PATH';",
    "await import('PATH');",
    'await import(`PATH`);',
    "type Module = typeof import('PATH');",
  ])('checks %s', async (statement) => {
    const lintImport = (filePath: string, specifier: string) =>
      lintSource(filePath, statement.replace('PATH', specifier));
    expect(await lintImport('core/dsh/log/example.ts', '../../base/fs/durable.ts')).toEqual([]);
    expect(await lintImport('core/dsh/log/example.ts', './frames.ts')).toEqual([]);
    expect(await lintImport('core/dsh/log/example.ts', '../home/logs.ts')).toEqual(['order']);
    expect(await lintImport('core/dsh/log/example.ts', '../../app/service/service.ts')).toEqual(['order']);
    expect(await lintImport('renderer/example.ts', '../core/app/protocol/api.ts')).toEqual([]);
    expect(await lintImport('renderer/example.ts', '../core/base/errors/records.ts')).toEqual(['renderer']);
  });

  test('rejects a module that is not listed', async () => {
    expect(await lintSource('core/dsh/unlisted/example.ts', 'export {};')).toEqual(['unlisted']);
  });
});
