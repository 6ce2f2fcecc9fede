import { z } from 'zod';
import { ROLES } from '../../protocol/access.ts';
import { hostPattern, namePattern, oneOrMore, pattern } from '../patterns.ts';
import { oneOf } from '../values.ts';

const ruleSchema = z.strictObject({
  tool: oneOrMore(pattern)
    .optional()
    .describe('A tool, such as `browser_click` or `service_*`; it covers every spelling of that action'),
  toolset: oneOrMore(pattern).optional().describe('A toolset, such as `cdp`'),
  target: oneOrMore(namePattern)
    .optional()
    .describe("The target's accessible name; for ops, the unit, command or process"),
  host: oneOrMore(hostPattern).optional().describe('The host of the page or frame, or of where a navigation goes'),
  role: oneOrMore(oneOf(ROLES)).optional().describe("The caller's role"),
  decision: oneOf(['allow', 'ask', 'deny']).describe('What happens to a call that meets all of the above'),
});
export type PolicyRule = z.output<typeof ruleSchema>;

export const policySection = z
  .array(ruleSchema)
  .describe('Rules for tool calls. The first that matches decides; with none, a call is allowed');
