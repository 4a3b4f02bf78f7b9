import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { LICENSE_NOTICES } from './license-notices.ts';

/** The page is served from two origins under a CSP that allows nothing inline: so relative paths, and files only. */
export default defineConfig({
  root: 'renderer',
  base: './',
  plugins: [react()],
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    license: LICENSE_NOTICES,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    // The page comes from the local disk, so one script costs less than several.
    chunkSizeWarningLimit: 1000,
  },
});
