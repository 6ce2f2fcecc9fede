import { defineToolset } from '../tool.ts';
import { executeCdpCommand } from './cdp-tool.ts';

export const cdp = defineToolset({
  name: 'cdp',
  description: 'Raw DevTools commands, and the endpoint for Playwright and Puppeteer',
  capabilities: ['browsers', 'screens', 'files', 'cdp'],
  tools: [executeCdpCommand],
});
