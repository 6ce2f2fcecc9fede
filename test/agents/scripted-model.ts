import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { listen } from '../harness/upstream-proxies.ts';
import { MODEL_APIS } from './model-apis.ts';

export const LAST_WORDS = 'The script has ended.';

/**
 * A model that follows `script`, an async generator: it yields `[tool, args]`, and gets back what the client showed
 * the model as that call's result.
 */
export async function startScriptedModel(script) {
  const model = { tools: [], failure: undefined };
  let calls = 0;

  async function nextMove({ tools, results }) {
    // Clients also ask side questions, such as for a title.
    if (tools.length === 0) return { text: 'A side answer.' };
    model.tools = tools.filter(({ name, namespace }) => `${namespace}${name}`.includes('wheelhouse'));
    if (results.length !== calls) throw new Error(`${calls} calls had ${results.length} results.`);
    const { done, value } = await script.next(results.at(-1));
    if (done) return { text: LAST_WORDS };
    const [wanted, args] = value;
    const tool = model.tools.find(({ name }) => name.endsWith(wanted));
    if (!tool) throw new Error(`${wanted} is not among ${tools.map(({ name }) => name)}`);
    calls += 1;
    return { tool, args };
  }

  const server = createServer(async (request, response) => {
    const api = MODEL_APIS.find(({ path }) => path.test(request.url));
    if (!api) return void response.writeHead(404).end();
    const move = await nextMove(api.read(await json(request))).catch((error) => {
      model.failure ??= error;
      return { text: 'The script has failed.' };
    });
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(api.answer(move, calls));
  });
  const { port, close } = await listen(server);
  onTestFinished(close);
  return Object.assign(model, { port, url: `http://127.0.0.1:${port}` });
}
