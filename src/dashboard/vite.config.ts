import { fileURLToPath } from 'node:url';
import tailwind from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

// A test run sets this to `test`, and would leave React's development build in dist/ for the next start.
process.env.NODE_ENV = 'production';

export default defineConfig({
  root: fileURLToPath(new URL('.', import.meta.url)),
  plugins: [react(), tailwind()],
  build: {
    outDir: '../../dist/dashboard',
    emptyOutDir: true,
    // The content security policy takes fonts from the hub alone, so none may become a data: address.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 900,
    reportCompressedSize: false,
    license: { fileName: 'assets/licenses.txt' },
  },
});
