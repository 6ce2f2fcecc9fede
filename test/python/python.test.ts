// Playwright for Python and browser-use on the CDP endpoint. PYTHON names an interpreter that has them already.
import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { fetchStored } from '../harness/files.ts';
import { setUpEndpoint } from '../journeys/cdp/endpoint-rig.ts';

const run = promisify(execFile);

// Left alone, browser-use reports to its makers and asks PyPI for a newer version.
const OFFLINE = { ANONYMIZED_TELEMETRY: 'false', BROWSER_USE_CLOUD_SYNC: 'false', BROWSER_USE_VERSION_CHECK: 'false' };

const rig = setUpEndpoint({
  '/sign-in'(_, response) {
    response.setHeader('set-cookie', 'user=ada; HttpOnly');
    return 'Signed in';
  },
  '/me': ({ headers: { cookie = 'nobody' } }) => `<title>${cookie}</title><p id=out></p>
    <button onclick="out.textContent = 'Hello ${cookie}'">Greet</button>
    <input type=file id=file><a id=report href=/report>Report</a>`,
  '/report': (_, response) =>
    void response.writeHead(200, { 'content-disposition': 'attachment; filename="report.txt"' }).end('All is well'),
});
beforeAll(() => rig.agent.ok('browser_navigate', { url: rig.site.url('/sign-in') }));

async function pythonWith(requirement) {
  if (process.env.PYTHON) return process.env.PYTHON;
  const folder = join(PACKAGE_ROOT, 'node_modules/.cache/outside-tools', requirement.replace(/\W+/g, '-'));
  const python = join(folder, 'bin/python');
  if (!existsSync(python)) await run('python3', ['-m', 'venv', folder]);
  await run(python, ['-m', 'pip', 'install', '--quiet', requirement]);
  return python;
}

async function runScript(name, requirement) {
  const python = await pythonWith(requirement);
  const home = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const { url } = (await rig.hub.api('POST', '/api/cdp-urls', {})).json;
  const env = { PATH: process.env.PATH, HOME: home, ...OFFLINE };
  const { stdout } = await run(python, [join(import.meta.dirname, name), url, rig.site.origin, home], {
    env,
    cwd: home,
  });
  await rig.allClientsGone();
  expect(await rig.summaries('cdp.refused')).toEqual([]);
  return JSON.parse(stdout.trim().split('\n').at(-1));
}

test('Playwright for Python drives a browser through the CDP endpoint', async () => {
  expect(await runScript('with_playwright.py', 'playwright==1.65.2')).toEqual({
    user: 'user=ada',
    greeting: 'Hello user=ada',
    uploaded: 'from Python',
    download: ['report.txt', null],
    stranger: 'nobody',
  });
  expect(String(await fetchStored(rig.agent, 'report.txt'))).toBe('All is well');
  expect(await rig.summaries('cdp.navigated')).toContainEqual(expect.stringContaining('/me?playwright'));
});

test('browser-use drives a browser through the CDP endpoint', async () => {
  expect(await runScript('with_browser_use.py', 'browser-use==0.13.14')).toEqual({
    text: expect.stringContaining('Hello user=ada'),
    screenshot: true,
  });
  expect(await rig.summaries('cdp.navigated')).toContainEqual(expect.stringContaining('/me?browser-use'));
});
