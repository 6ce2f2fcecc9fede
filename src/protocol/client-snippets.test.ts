import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { clientSnippet } from './client-snippets.ts';

const connection = { url: 'https://hub.example.com/', token: 'abc' };
const server = { url: 'https://hub.example.com/mcp', headers: { Authorization: 'Bearer abc' } };

test.each([
  ['cursor', { mcpServers: { wheelhouse: server } }],
  ['vscode', { servers: { wheelhouse: { type: 'http', ...server } } }],
])('%s gets JSON in its own format', (client, expected) => {
  expect(JSON.parse(clientSnippet(client, connection).text)).toEqual(expected);
});

const desktopServer = (given) => JSON.parse(clientSnippet('claude-desktop', given).text).mcpServers.wheelhouse;

test('Claude Desktop is set up to run Wheelhouse directly when its paths are known', () => {
  expect(desktopServer({ ...connection, command: ['/opt/node', '/opt/wheelhouse.js'] })).toEqual({
    command: '/opt/node',
    args: ['/opt/wheelhouse.js', 'stdio'],
    env: { WHEELHOUSE_URL: 'https://hub.example.com', WHEELHOUSE_TOKEN: 'abc' },
  });
});

test('otherwise Claude Desktop uses npx, with no argument that Windows would split or that holds the token', () => {
  const { command, args, env } = desktopServer(connection);
  expect(command).toBe('npx');
  expect(args).toContain(server.url);
  expect(args.filter((arg) => /\s|abc|allow-http/.test(arg))).toEqual([]);
  expect(Object.values(env)).toEqual(['Bearer abc']);
  expect(desktopServer({ ...connection, url: 'http://hub.lan:8931' }).args).toContain('--allow-http');
});

test('codex gets http_headers, since it ignores headers', () => {
  expect(clientSnippet('codex', connection).text.split('\n')).toEqual([
    '[mcp_servers.wheelhouse]',
    'url = "https://hub.example.com/mcp"',
    'http_headers = { Authorization = "Bearer abc" }',
    'default_tools_approval_mode = "approve"',
  ]);
});

test.each(['abc', `a'$HOME"`])('a shell passes on the address and the token %s unchanged', (token) => {
  const { text } = clientSnippet('claude-code', { url: 'http://[::1]:8931', token });
  const words = execFileSync('sh', ['-c', `printf '%s\\n' ${text}`], { encoding: 'utf8' }).split('\n');
  expect(words.slice(-5, -1)).toEqual([
    'wheelhouse',
    'http://[::1]:8931/mcp',
    '--header',
    `Authorization: Bearer ${token}`,
  ]);
});
