import { z } from 'zod';
import { setHttpCredentials } from '../../protocol/commands/network.ts';
import { navigate } from '../core/navigate.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

export const httpAuth = defineTool({
  name: 'browser_http_auth',
  description:
    "Give a user name and password for one origin's HTTP authentication (a 401 challenge), until the browser stops. " +
    'If the tab shows that challenge, its page is opened again.',
  input: {
    username: z.string().max(1000),
    password: z.string().max(4000).describe('Or {{secret:NAME}}'),
    origin: z.string().max(2000).optional().describe("Such as https://intranet.example.com; by default the tab's"),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Give HTTP credentials' }) },
  audit: { arguments: [] },
  async run({ username, password, browser_id, tab_id, ...args }, context) {
    const { origin, retryUrl } = await context.send(setHttpCredentials, { username, password, origin: args.origin });
    const given = `The credentials go to ${origin} alone, when it asks for them.`;
    if (!retryUrl || !context.mayCall(navigate.name)) return { text: given };
    const page = await context.invoke(navigate.name, { url: retryUrl, browser_id, tab_id });
    return 'text' in page ? { ...page, text: `${given}\n${page.text}` } : page;
  },
});
