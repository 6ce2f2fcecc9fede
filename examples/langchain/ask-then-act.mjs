// Loads Wheelhouse's tools through LangChain's MCP adapter. It checks whether someone is watching, asks them, presses a
// button and confirms the result. The steps are scripted, so it needs no model; an agent takes the same `tools`.
//
//   WHEELHOUSE_URL=http://127.0.0.1:8931 WHEELHOUSE_TOKEN=... node ask-then-act.mjs ADDRESS BUTTON EXPECTED_TEXT
import { MCPAdapter } from '@langchain/mcp-adapters';

const { WHEELHOUSE_URL = 'http://127.0.0.1:8931', WHEELHOUSE_TOKEN } = process.env;
const [url, button, expectedText] = process.argv.slice(2);
if (!expectedText || !WHEELHOUSE_TOKEN) {
  console.error('Set WHEELHOUSE_TOKEN, and run: node ask-then-act.mjs ADDRESS BUTTON EXPECTED_TEXT');
  process.exit(2);
}

const adapter = new MCPAdapter({
  prefixToolNameWithServerName: false,
  servers: {
    wheelhouse: {
      url: new URL('/mcp?tools=core,vnc', WHEELHOUSE_URL).href,
      headers: { authorization: `Bearer ${WHEELHOUSE_TOKEN}` },
      // Otherwise a slow answer becomes a LangGraph interrupt, which needs a graph with a checkpointer.
      elicitation: false,
    },
  },
});
const tools = await adapter.listTools();

async function call(name, args = {}) {
  const content = await tools.find((tool) => tool.name === name).invoke(args);
  return typeof content === 'string'
    ? content
    : [content]
        .flat()
        .map((part) => part.text)
        .join('\n');
}

/** A call waits for a person only so long. Then it names a request, to wait on again. */
async function askUntilAnswered(args) {
  try {
    return await call('ask_human', args);
  } catch (error) {
    const [requestId] = /\breq_\w+/.exec(error.message) ?? [];
    if (!error.message.includes('approval_pending') || !requestId) throw error;
    return askUntilAnswered({ action: 'wait', request_id: requestId });
  }
}

try {
  await call('browser_navigate', { url });

  let status = JSON.parse(await call('check_vnc_status'));
  if (status.viewers === 0) console.log(`Nobody is watching. Open ${status.endpoint}`);
  while (status.viewers === 0) {
    await call('observe_vnc_activity', { wait_seconds: 5 });
    status = JSON.parse(await call('check_vnc_status'));
  }
  console.log(`${status.watchers[0].account_name} is watching. Asking first.`);

  await askUntilAnswered({ action: 'confirm', question: `May I press "${button}"?` });
  await call('browser_click', { target: `getByRole('button', { name: ${JSON.stringify(button)} })` });
  await call('browser_wait_for', { text: expectedText });
  console.log(`Pressed "${button}", and the page says "${expectedText}".`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await adapter.close();
}
