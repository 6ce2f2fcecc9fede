import { type JSONRPCMessage, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { printable } from '../base/text.ts';
import { failureSchema, fromFailure } from '../protocol/failure.ts';
import { SEAT_HEADER, TOOLS_HEADER } from '../protocol/local-authority.ts';
import { failureText } from '../tools/failure-reply.ts';
import { APPS_HEADER, declaresApps } from './app-support.ts';
import { connectionFailure, cutOff, type HubAddress, hubApi } from './hub-api.ts';
import { createStdioFiles, LOCAL_FILES_INSTRUCTION } from './stdio-files.ts';

interface BridgeOptions {
  tools?: string;
  /** Holds the hub's keys, so no tool is given a file in it. */
  dataDir: string;
}

/** Passes messages between stdio and a hub's /mcp until stdin closes. This process has its own current tab. */
export async function bridgeStdio(
  findHub: () => Promise<HubAddress>,
  { tools, dataDir }: BridgeOptions,
): Promise<void> {
  const client = new StdioServerTransport();
  const ownHeaders: Record<string, string> = { [SEAT_HEADER]: newId('stdio'), ...(tools && { [TOOLS_HEADER]: tools }) };
  let protocolVersion: string | undefined;
  const files = createStdioFiles(client, dataDir, async () => {
    const { url, headers } = await findHub();
    return hubApi({ url, headers: { ...headers, ...ownHeaders } });
  });

  /** Reads the whole reply here, so that a connection that breaks half-way is an error of this one message. */
  async function post(_: string | URL, init?: RequestInit): Promise<Response> {
    const hub = await findHub();
    const url = new URL(hub.url);
    url.pathname = url.pathname.replace(/(\/mcp)?\/*$/, '/mcp');
    if (tools) url.searchParams.set('tools', tools);
    const headers = new Headers(init?.headers);
    for (const [name, value] of Object.entries({ ...hub.headers, ...ownHeaders })) headers.set(name, value);
    const response = await fetch(url, { ...init, headers }).catch((error) => {
      throw connectionFailure(url, error?.cause);
    });
    const text = await response.text().catch(() => Promise.reject(cutOff()));
    const refusal = response.ok
      ? undefined
      : failureSchema.safeParse(await new Response(text).json().catch(() => null));
    if (refusal?.success) throw fromFailure(refusal.data);
    return new Response(text || null, response);
  }

  async function forward(message: JSONRPCMessage): Promise<void> {
    const hub = new StreamableHTTPClientTransport(new URL('http://hub/mcp'), { fetch: post });
    if (declaresApps(message)) ownHeaders[APPS_HEADER] = '1';
    if (protocolVersion) hub.setProtocolVersion(protocolVersion);
    try {
      const { outgoing, finish } = await files.prepare(message);
      hub.onmessage = (reply) => {
        if ('result' in reply) {
          const { result } = reply;
          if (typeof result.protocolVersion === 'string') protocolVersion = result.protocolVersion;
          if (typeof result.instructions === 'string') result.instructions += ` ${LOCAL_FILES_INSTRUCTION}`;
        }
        finish(reply)
          .then((finished) => client.send(finished))
          .catch(() => undefined);
      };
      await hub.start();
      await hub.send(outgoing);
    } catch (error) {
      const text = error instanceof WheelhouseError ? failureText(error) : String(error);
      console.error(text.split('\n').map(printable).join('\n'));
      if (!('method' in message && 'id' in message)) return;
      const result = { resultType: 'complete', isError: true, content: [{ type: 'text', text }] };
      const answer = message.method === 'tools/call' ? { result } : { error: { code: -32_000, message: text } };
      await client.send({ jsonrpc: '2.0', id: message.id, ...answer });
    }
  }

  // Sending fails only once the client has gone.
  client.onmessage = (message) => {
    if (!files.takeRootsAnswer(message)) forward(message).catch(() => undefined);
  };
  await new Promise<void>((resolve, reject) => {
    client.onclose = resolve;
    client.start().catch(reject);
  });
}
