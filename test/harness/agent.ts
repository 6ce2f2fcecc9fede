import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const INFO = { name: 'wheelhouse-tests', version: '1.0.0' };

/** Wraps a connected MCP client of either generation. */
export function agentOver(client) {
  async function call(name, args = {}, options = undefined) {
    const request = { name, arguments: args };
    const reply = await (client instanceof OlderClient
      ? client.callTool(request, undefined, options)
      : client.callTool(request, options));
    const text = reply.content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
    return {
      text,
      isError: reply.isError === true,
      images: reply.content.filter((part) => part.type === 'image'),
      get json() {
        return JSON.parse(text);
      },
    };
  }

  const expecting =
    (isError) =>
    async (name, args = {}) => {
      const reply = await call(name, args);
      if (reply.isError !== isError) throw new Error(`${name} ${isError ? 'did not fail' : 'failed'}:\n${reply.text}`);
      return reply.text;
    };

  return {
    client,
    call,
    /** The text of a call that must succeed. */
    ok: expecting(false),
    /** The text of a call that must fail. */
    fails: expecting(true),
    toolNames: async () => (await client.listTools()).tools.map((tool) => tool.name),
    close: () => client.close(),
  };
}

/** `sdk` is `v2` (the 2026 protocol), `v1` (2025) or `sse` (the legacy transport). */
export async function connectAgent(hubUrl, token, { tools, sdk = 'v2', capabilities } = {}) {
  const url = new URL(`${sdk === 'sse' ? '/sse' : '/mcp'}${tools ? `?tools=${tools}` : ''}`, hubUrl);
  const options = { requestInit: { headers: { authorization: `Bearer ${token}` } } };
  if (sdk === 'v2') {
    const client = new Client(INFO, { capabilities, versionNegotiation: { mode: 'auto' } });
    await client.connect(new StreamableHTTPClientTransport(url, options));
    return agentOver(client);
  }
  const client = new OlderClient(INFO, { capabilities });
  const transport = sdk === 'sse' ? new SSEClientTransport(url, options) : new OlderTransport(url, options);
  await client.connect(transport).catch(async (error) => {
    // An event source that failed to connect goes on trying until it is closed.
    await transport.close();
    throw error;
  });
  return agentOver(client);
}

/** The ref of the first element in a reply that starts with `description`, such as `button "Pay"`. */
export function refOf(text, description) {
  const start = typeof description === 'string' ? text.indexOf(description) : text.search(description);
  const [, ref] = (start >= 0 && /^[^\n]*?\[ref=(\w+)\]/.exec(text.slice(start))) || [];
  if (!ref) throw new Error(`No ref for ${description} in:\n${text}`);
  return ref;
}
