import { z } from 'zod';
import { ROLES } from '../../protocol/access.ts';
import { hostPattern, namePattern, oneOrMore, pattern, requestPattern } from '../patterns.ts';
import { oneOf } from '../values.ts';

const ruleSchema = z
  .strictObject({
    request: oneOrMore(requestPattern)
      .optional()
      .describe('A method (or `*`) and a path, such as `POST /checkout/*`: what the browser is about to send'),
    tool: oneOrMore(pattern)
      .optional()
      .describe('A tool, such as `browser_click` or `service_*`; it covers every spelling of that action'),
    toolset: oneOrMore(pattern).optional().describe('A toolset, such as `cdp`'),
    target: oneOrMore(namePattern)
      .optional()
      .describe("The target's accessible name; for ops, the unit, command or process"),
    host: oneOrMore(hostPattern)
      .optional()
      .describe('The host of the page or frame, or of where a navigation or request goes'),
    role: oneOrMore(oneOf(ROLES)).optional().describe("The caller's role"),
    decision: oneOf(['allow', 'ask', 'deny']).describe('What happens to a call or request that meets all of the above'),
  })
  .refine(
    ({ request, tool, toolset, target, role }) => !request || !(tool ?? toolset ?? target ?? role),
    'A rule with `request` holds whatever sent it, so it takes only `host` and `decision` besides',
  );
export type PolicyRule = z.output<typeof ruleSchema>;

export const policySection = z
  .array(ruleSchema)
  .describe('Rules for tool calls and requests. The first that matches decides; with none, it is allowed');
