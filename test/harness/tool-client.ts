import { toWheelhouseError } from '../../src/base/errors.ts';
import { toReply } from '../../src/mcp/server.ts';
import { parseArguments } from '../../src/tools/pipeline/parse.ts';
import { capError, capImages, capReply, MAX_IMAGE_BYTES } from '../../src/tools/pipeline/reply-cap.ts';
import { collectSteps } from '../../src/tools/pipeline/reported-steps.ts';
import { TOOLS } from './tools.ts';

const findTool = (name) => TOOLS.find((tool) => tool.name === name);

function needsHub(what) {
  throw new Error(`This call uses ${what}, so its test needs a hub.`);
}

/** Stands in for an MCP client: it runs a tool's hub half directly, with `send` as its way to a worker. */
export function toolClient(send, limits) {
  async function run(tool, given, bounds) {
    const args = parseArguments(tool, given);
    const { signal, deadline, imageBytes } = bounds;
    const result = await tool.run(args, {
      ...bounds,
      limits,
      caller: {},
      intent: tool.policy.intent(args),
      services: new Proxy({}, { get: (_, name) => needsHub(`the service ${String(name)}`) }),
      browser: () => needsHub("the browser's record"),
      authorize: async () => {},
      note() {},
      addStep() {},
      findTool,
      invoke: (name, stepArgs, options) => run(findTool(name), stepArgs, { ...bounds, ...options }),
      send: (command, params) => collectSteps(send(command, params, { tabId: args.tab_id, signal, deadline }), []),
    });
    return capImages(capReply(result, limits.reply_characters), imageBytes);
  }

  return {
    async callTool({ name, arguments: args }, { signal = new AbortController().signal } = {}) {
      const tool = findTool(name);
      if (!tool) throw new Error(`There is no tool ${name}.`);
      const bounds = { signal, deadline: Date.now() + limits.call_timeout, imageBytes: MAX_IMAGE_BYTES };
      try {
        // As JSON carries them.
        return toReply({ tool, result: await run(tool, JSON.parse(JSON.stringify(args)), bounds) });
      } catch (thrown) {
        const error = toWheelhouseError(thrown);
        // A hub would log the cause, and keep it from the reply.
        if (error.code === 'internal') console.error(error.cause ?? error);
        return toReply({ tool, error: capError(error, limits.reply_characters) });
      }
    },
  };
}
