#!/usr/bin/env node
import { existsSync } from 'node:fs';

const main = new URL('../dist/cli/entry.js', import.meta.url);
if (!existsSync(main)) {
  console.error('Wheelhouse is not built yet. Run `npm run setup` in its folder.');
  process.exit(1);
}
await import(main.href);
