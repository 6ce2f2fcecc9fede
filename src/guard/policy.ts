import { domainToASCII } from 'node:url';
import { WheelhouseError } from '../base/errors.ts';
import { nearest, normalizeLabel } from '../base/text.ts';
import { toPattern } from '../config/patterns.ts';
import type { PolicyRule } from '../config/sections/policy.ts';
import type { Role } from '../protocol/access.ts';
import type { Intent } from '../protocol/intent.ts';

export interface Action {
  tool: string;
  /** The tool that it stands for, if it was called by an alias. */
  aliasOf?: string;
  toolsets: readonly string[];
  role: Role;
  intent: Intent;
}

export interface Verdict {
  decision: PolicyRule['decision'];
  /** The deciding rule's place in the list, from 1. Absent when none matched. */
  rule?: number;
}

export type Policy = (action: Action) => Verdict;

/** The spellings that a rule may use for an address's host: bare, and with its port. */
function hostsOf(address: string | undefined): string[] {
  // The origin of a blob: address is that of the page that made it.
  const url = URL.parse(URL.parse(address ?? '')?.origin ?? '');
  if (!url) return [];
  const name = url.hostname.replace(/\.+$/, '');
  return [name, `${name}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`];
}

/** An absent condition is met by anything; a present one needs a value that matches. */
function condition(written: string[] | undefined): (values: readonly (string | undefined)[]) => boolean {
  const patterns = written?.map(toPattern);
  return (values) =>
    patterns?.some((pattern) => values.some((value) => value !== undefined && pattern.test(value))) ?? true;
}

/** A browser reports `bücher.example` as `xn--bcher-kva.example`. */
const inPunycode = (host: string) =>
  host.startsWith('/') ? host : host.replace(/[^.:]*[^ -~][^.:]*/g, (label) => domainToASCII(label) || label);

const undotted = (name: string) => (name.startsWith('/') ? name : name.replaceAll('.', '_'));

function compile(rule: PolicyRule): (action: Action) => boolean {
  const tool = condition(rule.tool?.map(undotted));
  const [toolset, target, host] = [
    condition(rule.toolset),
    condition(rule.target),
    condition(rule.host?.map(inPunycode)),
  ];
  return ({ intent, ...action }) => {
    const own = hostsOf(intent.url);
    // A restriction on a site covers the frames in it; trust in a site does not reach a stranger's frame.
    const hosts = rule.decision === 'allow' && own.length > 0 ? own : [...own, ...hostsOf(intent.pageUrl)];
    return (
      tool([action.tool, action.aliasOf, intent.action]) &&
      toolset(action.toolsets) &&
      (rule.role?.includes(action.role) ?? true) &&
      target([intent.target && normalizeLabel(intent.target.name)]) &&
      host(hosts)
    );
  };
}

/** A rule with a misspelt name would match nothing, and so quietly allow what it was written to stop. */
export function requireKnownNames(
  rules: PolicyRule[],
  tools: readonly { name: string; toolsets: readonly string[] }[],
): void {
  const known = { tool: tools.map(({ name }) => name), toolset: tools.flatMap(({ toolsets }) => toolsets) };
  for (const [index, rule] of rules.entries()) {
    for (const key of ['tool', 'toolset'] as const) {
      const unknown = rule[key]?.find((written) => !condition([undotted(written)])(known[key]));
      if (unknown === undefined) continue;
      const meant = nearest(unknown, known[key]);
      throw new WheelhouseError('invalid_argument', `Rule ${index + 1} of policy names no ${key}: "${unknown}".`, {
        next: meant ? `Did you mean ${meant}?` : 'The names are in docs/tools.md.',
      });
    }
  }
}

/** A pure function: the first rule that matches decides, and with none the action is allowed. */
export function createPolicy(rules: PolicyRule[]): Policy {
  const matchers = rules.map(compile);
  return (action) => {
    const index = matchers.findIndex((matches) => matches(action));
    const rule = rules[index];
    return rule ? { decision: rule.decision, rule: index + 1 } : { decision: 'allow' };
  };
}
