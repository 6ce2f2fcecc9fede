import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { chromium, expect } from '@playwright/test';
import { transform } from 'esbuild';
import { scratchFolder } from '../machine.js';

/**
 * Runs exported tests as they are, in one page of a browser that stays up, as a routine has. Playwright's runner would
 * give each a new context with an empty cache, and add its own work, so only its `test` is replaced.
 */
export async function startTestBrowser({ chromium: executablePath, display }) {
  const folder = scratchFolder();
  const context = await chromium.launchPersistentContext(join(folder, 'profile'), {
    executablePath,
    headless: false,
    viewport: null,
    args: ['--window-size=1280,800'],
    env: { HOME: folder, TMPDIR: folder, DISPLAY: display },
  });
  const [page] = context.pages();
  // A test whose step fails leaves its listeners to time out. The runner would take their errors too.
  const report = (error) => console.error(`Left over from an exported test: ${error.message}`);
  process.on('unhandledRejection', report);

  return {
    /** Puts a file beside the tests, where one looks for what it uploads. */
    store: (name, content) => writeFileSync(join(folder, name), content),
    /** Gives a function that runs the test with these parameters, and gives what it attached. */
    async load(source) {
      let body;
      let attached;
      const info = {
        file: join(folder, 'routine.spec.ts'),
        outputPath: (name) => join(folder, `output-${name}`),
        attach: (_name, attachment) => attached.push(attachment.body),
      };
      const test = Object.assign((_title, given) => (body = given), { info: () => info, setTimeout() {} });
      const require = (name) => (name === '@playwright/test' ? { test, expect } : createRequire(info.file)(name));
      const env = {};
      const { code } = await transform(source, { loader: 'ts', format: 'cjs' });
      compileFunction(code, ['require', 'process'])(require, { env });
      return async (params) => {
        for (const [name, value] of Object.entries(params)) env[`PARAM_${name.toUpperCase()}`] = String(value);
        attached = [];
        await body({ page, context });
        return attached.join('\n');
      };
    },
    close: () => context.close().finally(() => process.off('unhandledRejection', report)),
  };
}
