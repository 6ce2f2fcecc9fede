import { pause, within } from '../../src/base/waiting.ts';
import { connectAgent } from '../harness/agent.ts';
import { CALL_TIMEOUT_MS } from './target.ts';

// Past any deadline, also on a busy machine, and before an MCP client gives up by itself.
const GIVE_UP_MS = CALL_TIMEOUT_MS + 40_000;
const RETRY_MS = 200;

const hung = () => Object.assign(new Error('No answer'), { hung: true });

function outcomeOfThrown(error) {
  if (error.hung) return { outcome: 'hung', text: '' };
  if (/HTTP 503|\(503\)/.test(error.message)) return { outcome: 'unavailable', text: error.message };
  // A refusal that comes before MCP does, such as of a token that cannot be checked, is an HTTP error with a body.
  const [, code = 'transport'] = /"error_code":"(\w+)"/.exec(error.message) ?? [];
  return { outcome: code, text: error.message };
}

/**
 * An MCP client that connects anew after a break. It never throws, and notes each call in `calls` with its `outcome`:
 * `ok`, an error code, `transport` or `hung`.
 */
export function openLine(target, token, sdk, calls) {
  let agent;

  async function send(tool, args, times) {
    agent ??= await connectAgent(target.url, token, { sdk, tools: 'core,unified' });
    times.sent = Date.now();
    // The clients tell of a stream that broke only here, and leave its call waiting.
    const broken = new Promise((_, onerror) => Object.assign(agent.client, { onerror }));
    const { text, isError } = await Promise.race([agent.call(tool, args), broken]);
    const [, code = 'unreadable'] = /(?:^Error |"error_code":")(\w+)/.exec(text) ?? [];
    return { text, outcome: isError ? code : 'ok' };
  }

  async function close() {
    await agent?.close();
    agent = undefined;
  }

  return {
    close,
    async call(tool, args, key) {
      const times = { from: Date.now() };
      const reply = await within(send(tool, args, times), GIVE_UP_MS, hung).catch(async (error) => {
        await close();
        return outcomeOfThrown(error);
      });
      const call = { tool, key, sdk, ...times, to: Date.now(), ...reply };
      calls.push(call);
      if (call.outcome !== 'ok') await pause(RETRY_MS);
      return call;
    },
  };
}
