import { defineToolset } from '../tool.ts';
import { vncTools } from './vnc-tools.ts';

export const vnc = defineToolset({
  name: 'vnc',
  description: 'See who is watching',
  grantedByDefault: true,
  capabilities: ['browsers', 'screens'],
  tools: [...vncTools],
});
