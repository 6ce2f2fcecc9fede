import { z } from 'zod';
import { defineEndpoint } from './endpoint.ts';

export const CDP_URL_MINUTES = 5;

const access = { role: 'operator', capability: 'cdp' } as const;
const browser = { browser_id: z.string().min(1).max(100).optional() };

export const connectCdp = defineEndpoint({
  method: 'GET',
  path: '/cdp',
  summary: 'The DevTools Protocol over WebSocket, for Playwright, Puppeteer and other CDP clients',
  access,
  query: z.object(browser),
});

export const createCdpUrl = defineEndpoint({
  method: 'POST',
  path: '/api/cdp-urls',
  summary: `Make an address at which a CDP client can connect for ${CDP_URL_MINUTES} minutes, with no header`,
  access,
  body: z.strictObject(browser),
  response: z.object({ url: z.string(), browser_id: z.string(), expires_at: z.number() }),
});

export const connectCdpByTicket = defineEndpoint({
  method: 'GET',
  path: '/cdp/:ticket',
  summary: 'The DevTools Protocol over WebSocket, as whoever made this address',
  access: 'public',
});
