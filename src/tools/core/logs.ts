import { z } from 'zod';
import { fence } from '../../base/untrusted.ts';
import {
  CONSOLE_LEVELS,
  type Excerpt,
  listRequests,
  REQUEST_PARTS,
  readConsole,
  readRequest,
} from '../../protocol/commands/logs.ts';
import { FILE_SERVICES, type FileContext, saveFile, trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool, type ToolResult } from '../tool.ts';

const filename = z.string().min(1).optional();
const all = z.boolean().optional().describe('Earlier pages too');

async function reply(context: FileContext, { summary, text, staged }: Excerpt, name?: string): Promise<ToolResult> {
  const saved = staged && name ? await saveFile(context, name, staged) : undefined;
  const body = saved?.line ?? (text && fence(text));
  return { text: [summary, body].filter(Boolean).join('\n'), data: { summary, content: text, file: saved?.file } };
}

export const consoleMessages = defineTool({
  name: 'browser_console_messages',
  description: "The page's console messages and uncaught errors, at level or worse.",
  input: { level: z.enum(CONSOLE_LEVELS).default('info'), all, filename, ...TAB_ARGUMENTS },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Read the console' }) },
  audit: { arguments: ['level', 'all', 'filename'] },
  async run({ level, all = false, filename }, context) {
    return reply(context, await context.send(readConsole, { level, all, toFile: !!filename }), filename);
  },
});

export const networkRequests = defineTool({
  name: 'browser_network_requests',
  description: "The page's network requests, numbered.",
  input: {
    static: z.boolean().default(false).describe('Images, scripts and the like too'),
    filter: z.string().max(1000).optional().describe('URL regexp'),
    all,
    filename,
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'List network requests' }) },
  audit: { arguments: ['static', 'all', 'filename'] },
  async run({ filter, all = false, filename, ...args }, context) {
    const excerpt = await context.send(listRequests, { static: args.static, filter, all, toFile: !!filename });
    return reply(context, excerpt, filename);
  },
});

export const networkRequest = defineTool({
  name: 'browser_network_request',
  description: 'Headers and bodies of one request, by its number in browser_network_requests.',
  input: { index: z.number().int().min(1), part: z.enum(REQUEST_PARTS).optional(), filename, ...TAB_ARGUMENTS },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Read a network request' }) },
  audit: { arguments: ['index', 'part', 'filename'] },
  async run({ index, part, filename }, context) {
    await trustedBrowser(context);
    return reply(context, await context.send(readRequest, { index, part, toFile: !!filename }), filename);
  },
});
