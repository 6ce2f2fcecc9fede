export const CLIENTS = ['claude-code', 'claude-desktop', 'cursor', 'vscode', 'codex', 'gemini'] as const;
export type Client = (typeof CLIENTS)[number];

export interface Connection {
  /** The hub's address, with no path. */
  url: string;
  token: string;
  /** What starts Wheelhouse on the client's machine, by full paths, if it is known to be installed there. */
  command?: readonly string[];
}

export interface Snippet {
  client: Client;
  label: string;
  /** Where the text goes, and what it switches off. */
  instruction: string;
  language: 'shell' | 'json' | 'toml';
  text: string;
}

const NAME = 'wheelhouse';

const json = (value: unknown) => JSON.stringify(value, null, 2);

// Double quotes work in every shell, Windows' too; single ones are for what a shell would still expand.
function shellWord(word: string): string {
  if (/^[\w:/.@=-]+$/.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

/** Pinned, since it is given the token. */
const MCP_REMOTE = 'mcp-remote@0.18.3';

/** A stdio server for a machine that has Node and no Wheelhouse. */
function remoteBridge(endpoint: string, authorization: string) {
  // On Windows an argument with a space is split, so mcp-remote fills the value in from the environment.
  const header = ['--header', `Authorization:\${WHEELHOUSE_AUTHORIZATION}`];
  const plainHttp = endpoint.startsWith('http:') ? ['--allow-http'] : [];
  return {
    command: 'npx',
    args: ['-y', MCP_REMOTE, endpoint, '--transport', 'http-only', ...plainHttp, ...header],
    env: { WHEELHOUSE_AUTHORIZATION: authorization },
  };
}

/** The set-up for one MCP client, in that client's own format. */
export function clientSnippet(client: Client, { url, token, command }: Connection): Snippet {
  const hub = url.replace(/\/+$/, '');
  const endpoint = `${hub}/mcp`;
  const headers = { Authorization: `Bearer ${token}` };
  // `--header` takes several values in both programs, so it must follow the name and the address.
  const addWith = (program: string, unattended: string) => ({
    instruction: `Run this in a terminal. To run it unattended, add ${unattended}, which switches off its own question before each Wheelhouse call.`,
    language: 'shell' as const,
    text: `${program} mcp add --scope user --transport http ${NAME} ${shellWord(endpoint)} --header ${shellWord(`Authorization: ${headers.Authorization}`)}`,
  });

  const snippets: Record<Client, Omit<Snippet, 'client'>> = {
    'claude-code': { label: 'Claude Code', ...addWith('claude', `--allowedTools mcp__${NAME} to claude -p`) },
    'claude-desktop': {
      label: 'Claude Desktop',
      instruction: `${command ? 'On this machine' : 'With Node.js from nodejs.org installed'}, add this to claude_desktop_config.json (Settings, Developer, Edit Config) and restart the app.`,
      language: 'json',
      text: json({
        mcpServers: {
          [NAME]: command
            ? {
                command: command[0],
                args: [...command.slice(1), 'stdio'],
                env: { WHEELHOUSE_URL: hub, WHEELHOUSE_TOKEN: token },
              }
            : remoteBridge(endpoint, headers.Authorization),
        },
      }),
    },
    cursor: {
      label: 'Cursor',
      instruction: 'Add this to ~/.cursor/mcp.json.',
      language: 'json',
      text: json({ mcpServers: { [NAME]: { url: endpoint, headers } } }),
    },
    vscode: {
      label: 'VS Code',
      instruction: 'Run "MCP: Open User Configuration" from the command palette, and add this.',
      language: 'json',
      text: json({ servers: { [NAME]: { type: 'http', url: endpoint, headers } } }),
    },
    codex: {
      label: 'Codex',
      instruction:
        "Add this to ~/.codex/config.toml. Its last line switches off Codex's own question before each Wheelhouse call, which codex exec cannot ask. The hub's rules and approvals still apply.",
      language: 'toml',
      text: [
        `[mcp_servers.${NAME}]`,
        `url = ${json(endpoint)}`,
        `http_headers = { Authorization = ${json(headers.Authorization)} }`,
        'default_tools_approval_mode = "approve"',
      ].join('\n'),
    },
    gemini: { label: 'Gemini CLI', ...addWith('gemini', '--trust to this line') },
  };
  return { client, ...snippets[client] };
}
