import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { endChild, eventually, scratchFolder } from '../machine.js';
import { browserToolCalls, connect, oneByOne, refAfterName } from './session.js';

/** `wheelhouse serve` with its defaults, but for `env` and leave to reach the benchmark's site. */
export async function startHub(site, { env = {}, dataDir = scratchFolder(), token } = {}) {
  const args = [join(PACKAGE_ROOT, 'bin/wheelhouse.js'), 'serve', '--data-dir', dataDir, '--port', '0'];
  const egress = { WHEELHOUSE_EGRESS_PUBLIC: 'false', WHEELHOUSE_EGRESS_ALLOW: site.hosts.join(',') };
  const child = spawn(process.execPath, args, { cwd: dataDir, env: { PATH: process.env.PATH, ...egress, ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  const [, url] = await eventually('the hub', () => {
    if (child.exitCode !== null) throw new Error(`The hub did not start:\n${output}`);
    return /is running at (\S+),/.exec(output);
  });
  token ??= (await eventually("the hub's token", () => /shown only now\):\s+(\S+)/.exec(output)))[1];
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const newClient = () =>
    connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }), {
      versionNegotiation: { mode: 'auto' },
    });
  const client = await newClient();
  return {
    ...client,
    connect: newClient,
    url,
    token,
    dataDir,
    pid: child.pid,
    /** The headers of the first person. The link works once. */
    async signIn() {
      const response = await fetch(/15 minutes\):\s+(\S+)/.exec(output)[1], { redirect: 'manual' });
      return {
        cookie: response.headers.getSetCookie()[0].split(';')[0],
        'wheelhouse-session-key': response.headers.get('location').split('#session_key=')[1],
      };
    },
    async close() {
      await client.close();
      await endChild(child, 'SIGINT');
    },
  };
}

/** At its best: steps go in one batch, and a new page is searched and not shown, if the agent knows what to search for. */
export function sessionOn(hub, best = false) {
  const { call } = hub;
  /** Wheelhouse shares no disk with its caller, so a file to upload costs it a call and a request more. */
  async function store({ name, bytes }) {
    const [link] = /http\S+/.exec(await call('browser_files', { action: 'link', name, upload: true }));
    const response = await fetch(link, { method: 'PUT', body: bytes });
    hub.transcript.at(-1).text += `\n${await response.text()}`;
  }
  return {
    ...hub,
    waitsByItself: true,
    refPattern: refAfterName,
    async act(steps, looking) {
      for (const { file } of steps) if (file) await store(file);
      const calls = steps.flatMap((step) => browserToolCalls(step, ({ name }) => name));
      if (!best) return oneByOne(call, calls);
      const { loads, redraws } = steps.at(-1);
      if ((loads || redraws) && looking && looking.kind !== 'text' && !looking.survey) {
        calls.push(['browser_find', { text: looking.words }]);
      }
      if (calls.length === 1) return oneByOne(call, calls);
      return [await call('browser_batch', { steps: calls.map(([tool, args]) => ({ tool, arguments: args })) })];
    },
    // A reply that leaves part of a page out says to use these two.
    look({ kind, words, survey }, maySearch) {
      if (!maySearch || survey) return call('browser_snapshot');
      return kind === 'text' ? call('browser_read') : call('browser_find', { text: words });
    },
    wait: (text) => call('browser_wait_for', { text }),
  };
}

export const startWheelhouse = async ({ site, variant }) => sessionOn(await startHub(site), variant === 'best');
