import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { addRoute, listRoutes, removeRoutes, setOffline } from '../../protocol/commands/network.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

const pattern = z.string().min(1).max(500);
const HEADER = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:([^\r\n\0]*)$/;

function toHeaders(lines: string[]): Record<string, string> {
  const pairs = lines.map((line) => HEADER.exec(line) ?? []);
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]));
}

export const route = defineTool({
  name: 'browser_route',
  description:
    'Answer matching requests with status and body, or else send them on with changed headers. ' +
    'Holds in every tab until it is removed, also after a sleep; the newest route wins.',
  input: {
    pattern: pattern.describe('Glob for the whole URL, such as **/api/users or **/*.{png,jpg}'),
    status: z.number().int().min(200).max(599).optional().describe('200 if only body is given'),
    body: z.string().optional(),
    contentType: z
      .string()
      .regex(/^[ -~]+$/, 'Use a media type such as application/json')
      .optional(),
    headers: z
      .array(z.string().regex(HEADER, 'Use "Name: Value"'))
      .optional()
      .describe('"Name: Value" each: for the answer if there is one, else for the request'),
    removeHeaders: z.string().optional().describe('Request headers to drop, with commas between'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: (args) => ({ sentence: `Route requests for ${args.pattern}` }) },
  audit: { arguments: ['pattern', 'status'] },
  async run({ pattern, status, body, contentType, headers = [], ...args }, context) {
    const answers = status !== undefined || body !== undefined;
    const removeHeaders = args.removeHeaders?.toLowerCase().match(/[^\s,]+/g) ?? [];
    if (!answers && headers.length + removeHeaders.length === 0) {
      throw new WheelhouseError('invalid_argument', 'This route would change nothing.', {
        next: 'Give `status` or `body` to answer requests, or `headers` or `removeHeaders` to change them.',
      });
    }
    const answer = answers ? { status: status ?? 200, body: body ?? '', contentType } : undefined;
    await context.send(addRoute, { pattern, answer, headers: toHeaders(headers), removeHeaders });
    const hint = /^(\*\*|[\w*{},]+:\/\/)/.test(pattern) ? '' : ' A pattern must match the whole URL: start it with **.';
    return {
      text: `Requests for ${pattern} now ${answer ? `get a ${answer.status}` : 'have their headers changed'}.${hint}`,
    };
  },
});

export const routeList = defineTool({
  name: 'browser_route_list',
  description: 'The routes in force, and how many requests each has matched.',
  input: TAB_ARGUMENTS,
  access: { effect: 'read' },
  policy: { checks: 'target', intent: () => ({ sentence: 'List routes' }) },
  audit: { arguments: [] },
  async run(_, context) {
    return { text: (await context.send(listRoutes, {})).lines.join('\n') || 'There are no routes.' };
  },
});

export const unroute = defineTool({
  name: 'browser_unroute',
  description: 'Remove the routes with this pattern, or all of them.',
  input: { pattern: pattern.optional(), ...TAB_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Remove routes' }) },
  audit: { arguments: ['pattern'] },
  async run({ pattern }, context) {
    const { removed } = await context.send(removeRoutes, { pattern });
    if (removed > 0 || pattern === undefined) return { text: `Removed ${counted(removed, 'route')}.` };
    throw new WheelhouseError('not_found', `No route has the pattern ${pattern}.`, {
      next: 'browser_route_list shows the patterns.',
    });
  },
});

export const networkStateSet = defineTool({
  name: 'browser_network_state_set',
  description: 'Take the browser offline, so that every request fails, or back online.',
  input: { state: z.enum(['online', 'offline']), ...TAB_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: ({ state }) => ({ sentence: `Go ${state}` }) },
  audit: { arguments: ['state'] },
  async run({ state }, context) {
    await context.send(setOffline, { offline: state === 'offline' });
    return { text: `The browser is ${state}.` };
  },
});
