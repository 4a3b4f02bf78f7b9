import { dirname, join, relative, resolve, sep } from 'node:path';

/** The modules of core/, lowest layer first. A module may import only itself and the modules listed before it. */
export const MODULES = Object.entries({
  base: ['errors', 'bytes', 'fs', 'workers'],
  dsh: ['format', 'log', 'validation', 'home', 'process', 'projection-cache', 'releases'],
  store: ['settings', 'catalog', 'history', 'run-log'],
  engine: ['transform', 'parity', 'verification', 'diagnosis', 'conversation'],
  transaction: ['guard', 'swap', 'quarantine', 'trash', 'move'],
  operations: ['runner', 'vacuum', 'doctor', 'repair', 'restore', 'move', 'delete', 'cleanup'],
  app: ['protocol', 'state', 'schedule', 'presentation', 'service'],
}).flatMap(([layer, names]) => names.map((name) => `${layer}/${name}`));

const RENDERER_MODULE = 'app/protocol';
const PROJECT_DIRECTORY = join(import.meta.dirname, '../..');

/** Returns `layer/name` for a path under core/, and undefined for any other path. */
function getModule(path) {
  const [top, ...segments] = relative(PROJECT_DIRECTORY, path).split(sep);
  return top === 'core' ? segments.slice(0, 2).join('/') : undefined;
}

/** ESLint rule for core/ and renderer/. Checks static imports, re-exports, `import()` calls and `import()` types. */
export const importOrderRule = {
  meta: {
    type: 'problem',
    messages: {
      unlisted: 'core/{{importer}} is not listed in MODULES in tools/lint/layers.js.',
      order:
        'core/{{importer}} may not import core/{{imported}}, which is listed after it in tools/lint/layers.js.',
      renderer: `renderer/ may import only core/${RENDERER_MODULE}, not core/{{imported}}.`,
    },
  },
  create(context) {
    const importer = getModule(context.filename);
    if (importer !== undefined && !MODULES.includes(importer)) {
      return { Program: (node) => context.report({ node, messageId: 'unlisted', data: { importer } }) };
    }

    function checkImport({ source }) {
      const specifier = source?.value ?? source?.quasis?.[0].value.cooked;
      if (!specifier?.startsWith('.')) return;
      const imported = getModule(resolve(dirname(context.filename), specifier));
      if (imported === undefined) return;
      const isAllowed = importer
        ? MODULES.indexOf(imported) <= MODULES.indexOf(importer)
        : imported === RENDERER_MODULE;
      if (isAllowed) return;
      context.report({
        node: source,
        messageId: importer ? 'order' : 'renderer',
        data: { importer, imported },
      });
    }

    return {
      'ImportDeclaration, ExportAllDeclaration, ExportNamedDeclaration, ImportExpression, TSImportType':
        checkImport,
    };
  },
};
