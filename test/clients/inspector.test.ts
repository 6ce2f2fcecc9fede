import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startHub } from '../harness/hub.ts';
import { inspector, nodeOf } from '../harness/outside-tools.ts';
import { SYMFONY_CONSOLE } from '../harness/rigs.ts';
import { WHEELHOUSE } from '../harness/served-hub.ts';
import { startSite } from '../harness/site.ts';
import { temporaryFolder } from '../harness/temporary.ts';
import { TOOLS, TOOLSETS } from '../harness/tools.ts';

let site, hub;
beforeAll(async () => {
  site = await startSite({ '/': '<h1>Harbour</h1>' });
  hub = await startHub({ sites: [site] });
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

async function inspect(server, ...args) {
  const home = temporaryFolder();
  const options = { cwd: home, env: { HOME: home, PATH: process.env.PATH } };
  const { stdout, stderr } = await promisify(execFile)(nodeOf(24), [inspector(), '--cli', ...server, ...args], options);
  return { ...JSON.parse(stdout), stderr };
}

async function strictlyListed(server) {
  const { tools, stderr } = await inspect(server, '--method', 'tools/list', '--strict');
  expect(stderr).not.toMatch(/^(Warning|Error): tool/m);
  return tools.map(({ name }) => name);
}

const over = (path, transport) => () => [
  `${hub.url}${path}?tools=${TOOLSETS}`,
  ...['--transport', transport, '--header', `Authorization: Bearer ${hub.token}`],
];
const overStdio = () => [
  ...[...WHEELHOUSE, 'stdio', '--tools', TOOLSETS.join(','), '--'],
  ...['-e', `WHEELHOUSE_URL=${hub.url}`, '-e', `WHEELHOUSE_TOKEN=${hub.token}`],
];

test.for([
  ['HTTP', over('/mcp', 'http')],
  ['SSE', over('/sse', 'sse')],
  ['stdio', overStdio],
])('over %s, the Inspector finds no problem in any schema, and opens a page', async ([, server]) => {
  const listed = TOOLS.filter(({ aliasOf }) => !aliasOf).map(({ name }) => name);
  expect(await strictlyListed(server())).toEqual(listed);
  const navigate = ['--method', 'tools/call', '--tool-name', 'browser_navigate', '--tool-arg', `url=${site.url()}`];
  expect((await inspect(server(), ...navigate, 'snapshot=true')).content[0].text).toContain('Harbour');
});

test("the Inspector finds no problem in the console server's schema", async () => {
  const variables = ['-e', 'EXECUTION_MODE=local', '-e', `PATH_CONSOLE=php ${SYMFONY_CONSOLE}`];
  expect(await strictlyListed([...WHEELHOUSE, 'console-mcp', ...variables])).toContain('execute_console_command');
});
