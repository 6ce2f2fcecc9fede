export const CLIENTS = ['claude-code', 'claude-desktop', 'cursor', 'vscode', 'codex', 'gemini'] as const;
export type Client = (typeof CLIENTS)[number];

export interface Connection {
  /** The hub's address, with no path. */
  url: string;
  token: string;
  /** What starts Wheelhouse on the client's machine, for a client that only spawns commands. */
  command?: readonly string[];
}

export interface Snippet {
  client: Client;
  label: string;
  /** One sentence that says where the text goes. */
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

/** The set-up for one MCP client, in that client's own format. */
export function clientSnippet(client: Client, { url, token, command = [NAME] }: Connection): Snippet {
  const hub = url.replace(/\/+$/, '');
  const endpoint = `${hub}/mcp`;
  const headers = { Authorization: `Bearer ${token}` };
  // `--header` takes several values in both programs, so it must follow the name and the address.
  const addWith = (program: string) => ({
    instruction: 'Run this in a terminal.',
    language: 'shell' as const,
    text: `${program} mcp add --scope user --transport http ${NAME} ${shellWord(endpoint)} --header ${shellWord(`Authorization: ${headers.Authorization}`)}`,
  });

  const snippets: Record<Client, Omit<Snippet, 'client'>> = {
    'claude-code': { label: 'Claude Code', ...addWith('claude') },
    'claude-desktop': {
      label: 'Claude Desktop',
      instruction:
        'With Wheelhouse installed on that computer, add this to claude_desktop_config.json (Settings, Developer, Edit Config) and restart the app.',
      language: 'json',
      text: json({
        mcpServers: {
          [NAME]: {
            command: command[0],
            args: [...command.slice(1), 'stdio'],
            env: { WHEELHOUSE_URL: hub, WHEELHOUSE_TOKEN: token },
          },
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
      instruction: 'Add this to ~/.codex/config.toml.',
      language: 'toml',
      text: `[mcp_servers.${NAME}]\nurl = ${json(endpoint)}\nhttp_headers = { Authorization = ${json(headers.Authorization)} }`,
    },
    gemini: { label: 'Gemini CLI', ...addWith('gemini') },
  };
  return { client, ...snippets[client] };
}
