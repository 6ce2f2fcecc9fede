import { z } from 'zod';
import { ROLES } from '../../protocol/access.ts';
import { oneOf, text } from '../values.ts';

/** `/pay|delete/i` is a regular expression. Other text matches whole, in any case, with `*` for any characters. */
export function toPattern(written: string): RegExp {
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/s.exec(written) ?? [];
  // With the flags g and y, a match would depend on the one before.
  if (source !== undefined) return new RegExp(source, flags?.replace(/[gy]/g, ''));
  const escaped = written.replace(/[\\^$.+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('*', '.*')}$`, 'is');
}

function isPattern(written: string): boolean {
  try {
    return toPattern(written) instanceof RegExp;
  } catch {
    return false;
  }
}

// A pattern may hold commas, so text is one item here and is never split.
const oneOrMore = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item).min(1));

const patterns = oneOrMore(text.refine(isPattern, 'That is no valid regular expression'));
const hosts = oneOrMore(
  text
    .refine(isPattern, 'That is no valid regular expression')
    .refine(
      (host) => host.startsWith('/') || !host.includes('/'),
      'Give a host such as *.example.com, with no scheme or path',
    ),
);

const ruleSchema = z.strictObject({
  tool: patterns
    .optional()
    .describe('A tool, such as `browser_click` or `service_*`; it covers every spelling of that action'),
  toolset: patterns.optional().describe('A toolset, such as `cdp`'),
  target: patterns.optional().describe("The target's accessible name; for ops, the unit, command or process"),
  host: hosts.optional().describe('The host of the page or frame, or of where a navigation goes'),
  role: oneOrMore(oneOf(ROLES)).optional().describe("The caller's role"),
  decision: oneOf(['allow', 'ask', 'deny']).describe('What happens to a call that meets all of the above'),
});
export type PolicyRule = z.output<typeof ruleSchema>;

export const policySection = z
  .array(ruleSchema)
  .describe('Rules for tool calls. The first that matches decides; with none, a call is allowed');
