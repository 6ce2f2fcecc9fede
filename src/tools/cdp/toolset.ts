import { defineToolset } from '../tool.ts';
import { executeCdpCommand } from './cdp-tool.ts';

export const cdp = defineToolset({
  name: 'cdp',
  description: 'Raw DevTools commands',
  capabilities: ['browsers', 'screens', 'files'],
  tools: [executeCdpCommand],
});
