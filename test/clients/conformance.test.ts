import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { conformance, nodeOf } from '../harness/outside-tools.ts';
import { serve, servedFolder, WHEELHOUSE } from '../harness/served-hub.ts';
import { temporaryFolder } from '../harness/temporary.ts';

/**
 * The scenarios that apply, each with the checks of it that do not. The others need sessions, prompts, resources,
 * tasks, or the tools of the suite's own sample server.
 */
const SCENARIOS = {
  'server-initialize': [],
  ping: [],
  'tools-list': [],
  'tools-call-error': [],
  'dns-rebinding-protection': [],
  'http-header-validation': [],
  'input-required-result-unsupported-methods': [],
  // Both call a tool of the sample server.
  'server-stateless': ['sep-2575-server-rejects-undeclared-capability', 'sep-2575-missing-capability-http-400'],
  caching: ['prompts-list', 'resources-list', 'resources-templates-list'].map((of) => `sep-2549-${of}-caching-hints`),
};

/** The suite cannot send a token. This adds one, and leaves Host and Origin as they came. */
async function withToken({ url, token }) {
  const server = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request(url + incoming.url, { method: incoming.method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(outgoing);
    });
    incoming.pipe(onward).on('error', () => outgoing.destroy());
    outgoing.on('close', () => onward.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

test('a hub on Node 24 passes the conformance scenarios that apply', async () => {
  const node = nodeOf(24);
  const url = await withToken(await serve(servedFolder().dataDir, ['--port', '0'], { command: [node, WHEELHOUSE[1]] }));
  for (const [scenario, notForUs] of Object.entries(SCENARIOS)) {
    const results = temporaryFolder();
    const args = [conformance(), 'server', '--url', url, '--scenario', scenario, '--output-dir', results];
    const said = await text(spawn(node, args, { stdio: ['ignore', 'pipe', 'inherit'] }).stdout);
    const checks = JSON.parse(readFileSync(join(results, readdirSync(results)[0], 'checks.json'), 'utf8'));
    const idsOf = (...statuses) => checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);
    expect.soft(idsOf('FAILURE', 'WARNING'), said).toEqual(notForUs);
    expect.soft(idsOf('SUCCESS'), said).not.toEqual([]);
    console.log(`${scenario}: ${idsOf('SUCCESS').length} checks passed`);
  }
});
