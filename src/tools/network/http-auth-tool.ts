import { z } from 'zod';
import { setHttpCredentials } from '../../protocol/commands/network.ts';
import { defineBrowserTool } from '../browser-tool.ts';

export const httpAuth = defineBrowserTool({
  name: 'browser_http_auth',
  description:
    "Give a user name and password for one origin's HTTP authentication (a 401 challenge), until the browser stops. " +
    'If the tab shows that challenge, its page is opened again.',
  toolsets: ['network'],
  input: {
    username: z.string().max(1000),
    password: z.string().max(4000).describe('Or {{secret:NAME}}'),
    origin: z.string().max(2000).optional().describe("Such as https://intranet.example.com; by default the tab's"),
  },
  effect: 'act',
  intent: () => ({ sentence: 'Give HTTP credentials' }),
  async run({ username, password, browser_id, tab_id, ...args }, context) {
    const { origin, retryUrl } = await context.send(setHttpCredentials, { username, password, origin: args.origin });
    const given = `The credentials go to ${origin} alone, when it asks for them.`;
    if (!retryUrl || !context.caller.toolsets.includes('core')) return { text: given };
    const page = await context.invoke('browser_navigate', { url: retryUrl, browser_id, tab_id });
    return 'text' in page ? { ...page, text: `${given}\n${page.text}` } : page;
  },
});
