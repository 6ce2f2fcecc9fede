import { defineToolset } from '../tool.ts';

/** A right with no tools. */
export const expose = defineToolset({
  name: 'expose',
  description: 'Let your browsers open localhost on the machine that runs "wheelhouse expose"',
  capabilities: ['expose'],
  tools: [],
});
