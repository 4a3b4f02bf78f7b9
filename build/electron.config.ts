import { defineConfig } from 'electron-vite';
import type { Plugin } from 'vite';
import { buildIdPlugin } from './build-id.ts';
import { renderIcons } from './icons/render.ts';
import { LICENSE_NOTICES } from './license-notices.ts';
import { workerEntries } from './worker-entries.ts';

const iconsPlugin: Plugin = {
  name: 'icons',
  generateBundle() {
    for (const [name, source] of renderIcons()) {
      this.emitFile({ type: 'asset', fileName: `icons/${name}`, source });
    }
  },
};

/** The window is not built here: Electron and `dsh-vacuum ui` both serve dist/renderer. */
export default defineConfig({
  main: {
    plugins: [iconsPlugin, buildIdPlugin],
    build: {
      license: LICENSE_NOTICES,
      externalizeDeps: { include: ['koffi'] },
      rolldownOptions: {
        input: { index: 'electron/main.ts', ...workerEntries },
        output: { entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
      },
    },
  },
  preload: {
    build: {
      // A sandboxed preload script cannot be an ES module.
      rolldownOptions: {
        input: 'electron/preload.ts',
        output: { format: 'cjs', entryFileNames: 'index.cjs' },
      },
    },
  },
});
