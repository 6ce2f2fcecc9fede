import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';

export const refAfterName = (role, name) =>
  new RegExp(`\\b${role} ${name ? `"\\s*${name}` : '(?!")'}[^\\n]*?ref=(\\w+)`);

/** An MCP client that keeps the text of each reply, for the counts of calls and tokens. */
export async function connect(transport, options = {}) {
  const client = new Client({ name: 'wheelhouse-bench', version: '1.0.0' }, options);
  await client.connect(transport);
  const transcript = [];
  return {
    transcript,
    close: () => client.close(),
    async call(name, args = {}) {
      const start = performance.now();
      const reply = await client.callTool({ name, arguments: args });
      const text = reply.content.map((part) => part.text ?? '').join('\n');
      transcript.push({ name, args, text, ms: performance.now() - start });
      if (reply.isError) throw new Error(`${name} failed: ${text.slice(0, 400)}`);
      return text;
    },
  };
}

/** Sends each `[tool, arguments]` as a call of its own. Only the last reply can show the page as it is now. */
export async function oneByOne(call, calls) {
  const replies = [];
  for (const [name, args] of calls) replies.push(await call(name, args));
  return replies.slice(-1);
}

/** Wheelhouse takes the tools and arguments of @playwright/mcp, so both get the very same calls. */
export function browserToolCalls({ action, url, ref, fields, file }, pathOf) {
  if (action === 'open') return [['browser_navigate', { url }]];
  const click = ['browser_click', { target: ref }];
  if (action === 'click') return [click];
  if (action === 'upload') return [click, ['browser_file_upload', { paths: [pathOf(file)] }]];
  const entries = fields.map(({ ref, role, name, value }) => ({ target: ref, name: name || role, type: role, value }));
  return [['browser_fill_form', { fields: entries }]];
}

/** The path of a file, for a contender that shares its caller's disk. */
export function savedIn(folder, { name, bytes }) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}
