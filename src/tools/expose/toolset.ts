import { defineToolset } from '../tool.ts';

/** A right with no tools. */
export const expose = defineToolset({
  name: 'expose',
  description: 'Let browsers open localhost on your own machine',
  capabilities: ['expose'],
  tools: [],
});
