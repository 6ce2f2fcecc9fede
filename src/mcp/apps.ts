// MCP Apps: the client draws a page of ours in its conversation, beside each call of ask_human. That page has no
// network and no credential. It asks its host to call one tool, and the host refuses it every other.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type CallToolResult,
  type Tool as ListedTool,
  ResourceNotFoundError,
  type Server,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Caller } from '../accounts/caller.ts';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { PACKAGE_ROOT } from '../base/installation.ts';
import { WATCH_TOOL, watchArgumentsSchema } from '../protocol/chat-screen.ts';
import { askHuman } from '../tools/core/ask-human.ts';
import { failureJson } from '../tools/failure-reply.ts';
import type { Registry } from '../tools/registry.ts';
import type { Services } from '../tools/services.ts';
import { APP_MEDIA_TYPE } from './app-support.ts';

const FRAME = { uri: 'ui://wheelhouse/screen.html', mimeType: APP_MEDIA_TYPE, _meta: { ui: { prefersBorder: true } } };

const { $schema: _, ...watchInput } = z.toJSONSchema(watchArgumentsSchema);

const WATCH: ListedTool = {
  name: WATCH_TOOL,
  description: 'Shows a request that waits for a person, and the screen that it is about.',
  inputSchema: { ...Object(watchInput), type: 'object' },
  annotations: { readOnlyHint: true },
  _meta: { ui: { visibility: ['app'] } },
};

export type Apps = ReturnType<typeof createApps>;

export function createApps({ screens, accounts, logger }: Services, registry: Registry) {
  async function watch(caller: Caller, given: unknown, signal: AbortSignal): Promise<CallToolResult> {
    const args = watchArgumentsSchema.safeParse(given);
    if (!args.success) throw new WheelhouseError('invalid_argument', z.prettifyError(args.error));
    const credential = accounts.watch(caller);
    const ended = AbortSignal.any([signal, credential.signal]);
    const view = await screens.ofRequests
      .watch(caller, args.data, registry.can(caller, 'screens'), ended)
      .finally(credential.stop);
    return {
      content: view?.png ? [{ type: 'image', mimeType: 'image/png', data: view.png }] : [],
      structuredContent: { request: view?.request },
    };
  }

  return {
    serveFrame(server: Server): void {
      server.setRequestHandler('resources/list', () => ({ resources: [{ ...FRAME, name: 'Wheelhouse screen' }] }));
      server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
      server.setRequestHandler('resources/read', async ({ params: { uri } }) => {
        if (uri !== FRAME.uri) throw new ResourceNotFoundError(uri);
        return {
          contents: [{ ...FRAME, text: await readFile(join(PACKAGE_ROOT, 'dist/dashboard/chat.html'), 'utf8') }],
        };
      });
    },

    /** A frame may call any tool that does not say otherwise. */
    withFrame(tools: ListedTool[]): ListedTool[] {
      if (!tools.some(({ name }) => name === askHuman.name)) return tools;
      const forModel = tools.map((tool) => {
        const resourceUri = tool.name === askHuman.name ? FRAME.uri : undefined;
        return { ...tool, _meta: { ui: { visibility: ['model'], resourceUri } } };
      });
      return [...forModel, WATCH];
    },

    /** Outside the pipeline, as a viewer's socket is: a picture is no step, and must not use up the agent's calls. */
    watch: (caller: Caller, args: unknown, signal: AbortSignal): Promise<CallToolResult> =>
      watch(caller, args, signal).catch((thrown: unknown) => {
        const error = toWheelhouseError(thrown);
        if (error.code === 'internal' && !signal.aborted)
          logger.error({ err: error.cause ?? error }, 'A frame was not served');
        return {
          isError: true,
          content: [{ type: 'text', text: error.message }],
          structuredContent: failureJson(error),
        };
      }),
  };
}
