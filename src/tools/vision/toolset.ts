import { defineToolset } from '../tool.ts';
import { visionTools } from './vision-tools.ts';

export const vision = defineToolset({
  name: 'vision',
  description: 'Mouse by coordinates',
  grantedByDefault: true,
  capabilities: ['browsers', 'screens'],
  tools: [...visionTools],
});
