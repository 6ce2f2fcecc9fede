import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { sendCdp } from '../../protocol/commands/cdp.ts';
import { FILE_SERVICES, saveFile, timestampedName } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { refuseUnguarded } from './refused-commands.ts';

const BROWSER_DOMAINS = ['Browser', 'SystemInfo', 'Target'];
const REPLY_FRAME_CHARACTERS = 500;

const fullName = ({ domain, method }: { domain?: string; method: string }) =>
  method.includes('.') || !domain ? method : `${domain}.${method}`;

export const executeCdpCommand = defineTool({
  name: 'execute_cdp_command',
  description:
    'Send one Chrome DevTools Protocol command. Replies with its result, and with the events since the last ' +
    "command. A result too long for a reply goes to the browser's files.",
  input: {
    domain: z
      .string()
      .regex(/^\w{1,50}$/, 'Use a domain such as Page')
      .optional(),
    method: z
      .string()
      .regex(/^(\w{1,50}\.)?\w{1,100}$/, 'Use a method such as getLayoutMetrics')
      .describe('Such as getLayoutMetrics, or Page.getLayoutMetrics with no domain'),
    params: z.record(z.string(), z.unknown()).optional(),
    target: z
      .enum(['tab', 'browser'])
      .optional()
      .describe(`By default the browser for ${BROWSER_DOMAINS.join(', ')}, else the tab`),
    ...TAB_ARGUMENTS,
  },
  format: 'json',
  access: { effect: 'destroy', services: FILE_SERVICES },
  policy: {
    checks: 'target',
    intent: (args) => ({ sentence: `Send ${fullName(args)}`, target: { name: fullName(args) } }),
  },
  audit: { arguments: ['domain', 'method', 'target'] },
  async run({ params = {}, ...args }, context) {
    const method = fullName(args);
    const [domain = '', name] = method.split('.');
    if (!name || (args.domain && args.domain !== domain)) {
      throw new WheelhouseError('invalid_argument', `The command needs one domain, and ${method} does not fit it.`, {
        next: 'Give domain "Page" and method "reload", or just method "Page.reload".',
      });
    }
    refuseUnguarded(method, params);
    // Asked of the browser with no id, these two would have nothing to tell of.
    const aboutTab = /^(Browser\.getWindowForTarget|Target\.getTargetInfo)$/.test(method) && !params.targetId;
    const target = args.target ?? (BROWSER_DOMAINS.includes(domain) && !aboutTab ? 'browser' : 'tab');
    const maxCharacters = context.limits.reply_characters - REPLY_FRAME_CHARACTERS;
    const answer = await context.send(sendCdp, { method, params, target, maxCharacters });
    if ('json' in answer) return { json: { success: true, ...JSON.parse(answer.json) } };
    const { file, line } = await saveFile(context, timestampedName(method, 'json'), answer);
    return { json: { success: true, file_id: file.id, message: `The result is too long for a reply. ${line}` } };
  },
});
