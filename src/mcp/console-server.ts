import { type CallToolResult, Server, type Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { VERSION } from '../base/installation.ts';
import { printable, shorten } from '../base/text.ts';
import { COMMAND_HINT, COMMAND_PATTERN } from '../ops/console/command-line.ts';
import { type AppConsole, describeResult } from '../ops/console/console.ts';
import { maskText } from '../ops/mask-secrets.ts';

const TOOL: Tool = {
  name: 'execute_console_command',
  description: "Run a command of the application's console. Returns stdout and stderr together, and the exit code.",
  inputSchema: {
    type: 'object',
    properties: { command: { type: 'string', description: COMMAND_HINT, pattern: COMMAND_PATTERN } },
    required: ['command'],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: false, destructiveHint: true },
};

const argumentsSchema = z.strictObject({ command: z.string() });

function explain(error: WheelhouseError): string {
  const isInvalid = error.code === 'invalid_argument' || error.code === 'permission_denied';
  const { output } = error.details;
  const said = [isInvalid ? 'InvalidCommand (400):' : 'ExecutionError (500):', error.message, error.next];
  return said.filter(Boolean).join(' ') + (output ? `\n\n${output}` : '');
}

/** One console over MCP, with no hub. `log` takes a line for stderr. */
export function createConsoleServer(appConsole: AppConsole, log: (line: string) => void) {
  const running = new Map<AbortController, Promise<unknown>>();

  function failure(text: string): CallToolResult {
    log(`[MCP Error] ${printable(maskText(shorten(text.split('\n')[0] ?? '', 500)))}`);
    return { content: [{ type: 'text', text }], isError: true };
  }

  async function execute(args: unknown, signal: AbortSignal): Promise<CallToolResult> {
    try {
      const { data } = argumentsSchema.safeParse(args);
      if (!data)
        throw new WheelhouseError('invalid_argument', 'The tool takes one argument, `command`, which is text.');
      await appConsole.check(data.command, signal);
      log(`Executing: ${printable(maskText(data.command))}`);
      const result = await appConsole.run(data.command, signal);
      const { text, failed } = describeResult(appConsole.settings, result);
      if (!failed) return { content: [{ type: 'text', text }] };
      const why = result.exit_code === 0 ? 'wrote to stderr' : `exited with ${result.exit_code}`;
      return failure(`ExecutionError (500): The command ${why}.\n\n${text}`);
    } catch (error) {
      return failure(explain(toWheelhouseError(error)));
    }
  }

  const cancellation = () => new WheelhouseError('timeout', 'The call was cancelled, and the command was killed.');

  return {
    newServer(): Server {
      const server = new Server({ name: 'wheelhouse-console', version: VERSION }, { capabilities: { tools: {} } });
      server.setRequestHandler('tools/list', () => ({ tools: [TOOL] }));
      server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
        if (params.name !== TOOL.name) {
          return failure(`MethodNotFound (404): There is no tool ${shorten(params.name, 100)}. Call ${TOOL.name}.`);
        }
        const call = new AbortController();
        const cancel = () => call.abort(cancellation());
        if (mcpReq.signal.aborted) cancel();
        mcpReq.signal.addEventListener('abort', cancel, { once: true });
        const result = execute(params.arguments, call.signal).finally(() => running.delete(call));
        running.set(call, result);
        return result;
      });
      return server;
    },

    /** Resolves once every command that was running is dead. */
    async killCommands(): Promise<void> {
      for (const call of running.keys()) call.abort(cancellation());
      await Promise.all(running.values());
    },
  };
}
