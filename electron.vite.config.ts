import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

// Everything is bundled, so that an installed app needs no node_modules.
export default defineConfig({
  main: {
    build: {
      externalizeDeps: false,
      // Chunks lie beside the entry, because the installation is found from a bundle's own place.
      rollupOptions: { input: { index: 'main/index.ts' }, output: { chunkFileNames: '[name].js' } },
    },
  },
  preload: {
    build: {
      externalizeDeps: false,
      // A sandboxed preload script cannot be an ES module.
      rollupOptions: { input: { index: 'main/preload.ts' }, output: { format: 'cjs' } },
    },
  },
  renderer: {
    root: 'renderer',
    plugins: [react()],
    worker: { format: 'es' },
    build: {
      minify: true,
      assetsInlineLimit: 0,
      chunkSizeWarningLimit: 1000,
      reportCompressedSize: false,
      // Each request goes through the main process, so the first screen comes in few files.
      cssCodeSplit: false,
      rollupOptions: {
        input: 'renderer/index.html',
        output: { codeSplitting: { groups: [{ name: 'start', tags: ['$initial'] }] } },
      },
    },
  },
});
