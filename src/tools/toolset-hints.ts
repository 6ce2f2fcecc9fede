// A client offers its model only the tools that it has listed. So whenever a reply names another, it says how to get it.
import type { Caller } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { outsideFences } from '../base/untrusted.ts';
import { failureText } from './failure-reply.ts';
import { withNotice } from './notices.ts';
import type { CallResult } from './pipeline/record.ts';
import type { Registry } from './registry.ts';
import type { RegisteredTool } from './tool.ts';

const MAX_HINTS = 3;
/** Quoted text is skipped, because it is a page's or the caller's own. */
const QUOTED_OR_NAME = /"(?:[^"\\\n]|\\.)*"|\b[a-z]+(?:_[a-z]+)+\b/g;

/** What a connection lists. */
export interface Listing {
  caller: Caller;
  toolsets: readonly string[];
}

function howToGet(registry: Registry, { caller, toolsets }: Listing, missing: string): string {
  const tools = [...toolsets, missing].join(',');
  return registry.grantedTo(caller).includes(missing)
    ? `which this connection does not list. Ask your user to connect with ?tools=${tools} (or --tools)`
    : `which this token lacks. Ask your user for one made with --tools ${tools}`;
}

/** Lines for the tools that the hub's own words in `text` name, and that the connection does not list. */
function hintsFor(registry: Registry, listing: Listing, text: string, called?: RegisteredTool): string[] {
  const granted = registry.grantedTo(listing.caller);
  const listed = listing.toolsets.filter((name) => granted.includes(name));
  const missing = new Map<string, string[]>();
  // Whoever has called a tool has a way to its toolset.
  const known = [...listed, ...(called?.toolsets ?? [])];
  for (const name of new Set(outsideFences(text).match(QUOTED_OR_NAME))) {
    const { toolsets = [], access } = registry.find(name) ?? {};
    const toolset = toolsets.find((each) => granted.includes(each)) ?? toolsets[0];
    if (!toolset || access?.allowedDuringTakeover || toolsets.some((each) => known.includes(each))) continue;
    missing.set(toolset, [...(missing.get(toolset) ?? []), name]);
  }
  return [...missing].slice(0, MAX_HINTS).map(([toolset, names]) => {
    const subject = `${names.join(' and ')} ${names.length > 1 ? 'are' : 'is'}`;
    return `${subject} in the toolset ${toolset}, ${howToGet(registry, { ...listing, toolsets: listed }, toolset)}.`;
  });
}

export function withToolsetHints(registry: Registry, listing: Listing, outcome: CallResult): CallResult {
  if ('error' in outcome) {
    const hints = hintsFor(registry, listing, failureText(outcome.error), outcome.tool);
    if (hints.length === 0) return outcome;
    const { code, message, next, details } = outcome.error;
    return {
      ...outcome,
      error: new WheelhouseError(code, message, { next: [next ?? [], hints].flat().join(' '), details }),
    };
  }
  const { result, tool } = outcome;
  const text = 'text' in result ? result.text : String(result.json.notices ?? '');
  const hints = hintsFor(registry, listing, text, tool);
  return hints.length > 0
    ? { ...outcome, result: withNotice(result, 'toolset_hint', hints.join('\n'), 'after') }
    : outcome;
}

/** For a server's instructions: what else the caller's token could list. */
export function unlistedToolsets(registry: Registry, { caller, toolsets }: Listing): string {
  const granted = registry.grantedTo(caller);
  const others = registry.toolsets.filter(({ name }) => granted.includes(name) && !toolsets.includes(name));
  const described = others.map(({ name, description }) => `${name} (${description})`);
  return others.length > 0
    ? ` Your user can add toolsets with ?tools=${toolsets.join(',')},NAME: ${described.join('; ')}.`
    : '';
}
