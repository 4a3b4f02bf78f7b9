import { readFileSync } from 'node:fs';
import { defineConfig, type Plugin } from 'vite';
import { buildIdPlugin } from './build-id.ts';
import { LICENSE_NOTICES } from './license-notices.ts';
import { workerEntries } from './worker-entries.ts';

const manifest = JSON.parse(readFileSync('package.json', 'utf8')) as Record<string, Record<string, string>>;

/** Node starts CommonJS faster than ES modules, in the main thread and again in each worker. */
const markAsCommonJs: Plugin = {
  name: 'mark-as-commonjs',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }\n' });
  },
};

/** Plain JavaScript is bundled, which halves start-up; only packages that need their own files are installed. */
export default defineConfig({
  plugins: [markAsCommonJs, buildIdPlugin],
  ssr: {
    noExternal: true,
    external: Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }),
  },
  build: {
    ssr: true,
    ssrEmitAssets: true,
    target: 'node26',
    outDir: 'dist',
    license: LICENSE_NOTICES,
    rolldownOptions: {
      input: { 'dsh-vacuum': 'cli/launcher.ts', ...workerEntries },
      output: { format: 'cjs', entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
    },
  },
});
