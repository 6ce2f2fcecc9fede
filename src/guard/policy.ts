import { createHash } from 'node:crypto';
import { domainToASCII } from 'node:url';
import { WheelhouseError } from '../base/errors.ts';
import { nearest, normalizeLabel } from '../base/text.ts';
import { parseRequestPattern, toPattern } from '../config/patterns.ts';
import type { PolicyRule } from '../config/sections/policy.ts';
import type { Role } from '../protocol/access.ts';
import { ON_REQUEST, type RuleConditions } from '../protocol/api/rules.ts';
import type { WorkerPolicy } from '../protocol/commands/guard.ts';
import type { Intent } from '../protocol/intent.ts';
import { hostsOf, STRICTNESS } from '../protocol/request-rules.ts';
import type { RuleLabel } from '../protocol/rule-label.ts';
import type { StoredRule } from './rules.ts';

export interface NamedTool {
  name: string;
  toolsets: readonly string[];
}

export interface Action {
  tool: string;
  /** The tool that it stands for, if it was called by an alias. */
  aliasOf?: string;
  toolsets: readonly string[];
  role: Role;
  intent: Intent;
}

export interface Ruling {
  decision: PolicyRule['decision'];
  /** Absent when no rule matched. */
  rule?: RuleLabel;
  /** Set if the rule matched one of the intent's `alternatives`: its index. */
  alternative?: number;
  /** True if the rule is about the page, and was applied because raw access would get around it. */
  inherited?: boolean;
}

export type Policy = (action: Action) => Ruling;

/** The tools that click, type or navigate. */
export const inputToolsOf = (tools: readonly (NamedTool & { policy: { checks: string } })[]): NamedTool[] =>
  tools.filter(({ policy }) => policy.checks === 'input');

/** On a tie, the first wins. */
const stricter = (one: Ruling, other: Ruling) => (STRICTNESS[other.decision] > STRICTNESS[one.decision] ? other : one);

/** An absent condition is met by anything; a present one needs a value that matches. */
function condition(written: string[] | undefined): (values: readonly (string | undefined)[]) => boolean {
  const patterns = written?.map(toPattern);
  return (values) =>
    patterns?.some((pattern) => values.some((value) => value !== undefined && pattern.test(value))) ?? true;
}

/** A browser reports `bücher.example` as `xn--bcher-kva.example`. */
const toPunycode = (host: string) =>
  host.startsWith('/') ? host : host.replace(/[^.:]*[^ -~][^.:]*/g, (label) => domainToASCII(label) || label);

const withUnderscores = (name: string) => (name.startsWith('/') ? name : name.replaceAll('.', '_'));

function compile(rule: PolicyRule, number: number, inputTools: readonly NamedTool[]) {
  const tool = condition(rule.tool?.map(withUnderscores));
  const toolset = condition(rule.toolset);
  const target = condition(rule.target);
  const host = condition(rule.host?.map(toPunycode));
  const hasRole = ({ role }: Action) => rule.role?.includes(role) ?? true;
  const restrictsInput =
    rule.decision !== 'allow' && inputTools.some(({ name, toolsets }) => tool([name]) && toolset(toolsets));
  const restrictsLooking =
    rule.decision !== 'allow' &&
    !rule.target &&
    tool(['browser_snapshot', 'browser_take_screenshot']) &&
    toolset(['core']);

  return {
    ruling: { decision: rule.decision, rule: number },
    hasTarget: rule.target !== undefined,
    // `toolset: core` and `tool: browser_*` also match the input tools, so they do not count as naming one tool.
    namesSpecificTool:
      (rule.tool ?? rule.toolset) !== undefined &&
      (rule.tool?.some((written) => /^[\w.]+$/.test(written)) ||
        !inputTools.some(({ name, toolsets }) => tool([name]) && toolset(toolsets))),

    matches(action: Action): boolean {
      const { intent } = action;
      const own = hostsOf(intent.url);
      // A restriction on a site covers the frames in it; an `allow` does not cover another site's frame.
      const hosts = rule.decision === 'allow' && own.length > 0 ? own : [...own, ...hostsOf(intent.pageUrl)];
      return (
        tool([action.tool, action.aliasOf, intent.action]) &&
        toolset(action.toolsets) &&
        hasRole(action) &&
        target([intent.target && normalizeLabel(intent.target.name)]) &&
        host(hosts)
      );
    },

    /** Whether the rule restricts some input on a page that the action has raw access to, or a look at one that it shows. */
    covers(action: Action): boolean {
      if (action.intent.showsAnyPage) return restrictsLooking && hasRole(action);
      const pages = action.intent.rawAccessTo;
      if (!pages || !restrictsInput || !hasRole(action)) return false;
      return pages === 'any_page' || host(pages.flatMap(hostsOf));
    },
  };
}

/**
 * A pure function from an action to a decision. `inputTools` are the tools that click, type or navigate.
 *
 * 1. The first rule that matches decides, and with none the action is allowed.
 * 2. Raw access (a script, CDP, the screen, a route) has no target to match. It gets the strictest decision of the
 *    rules that cover its pages and come before its own match, unless that match names its tool or toolset.
 *    A video is judged in the same way by the rules against looking at a page.
 * 3. An action may amount to more than one thing, as when a button shows other words than its accessible name.
 *    A stricter rule on any of those targets wins. So does a stricter rule on the tool that shows the same as a read.
 */
export function createPolicy(rules: PolicyRule[], inputTools: readonly NamedTool[]): Policy {
  const compiled = rules.flatMap((rule, index) => (rule.request ? [] : compile(rule, index + 1, inputTools)));

  function rulingOnTarget(action: Action): Ruling {
    let inherited: Ruling | undefined;
    for (const rule of compiled) {
      if (rule.matches(action))
        return inherited && !rule.namesSpecificTool ? stricter(rule.ruling, inherited) : rule.ruling;
      if (!rule.covers(action)) continue;
      const covering = { ...rule.ruling, inherited: true };
      inherited = stricter(inherited ?? covering, covering);
    }
    return inherited ?? { decision: 'allow' };
  }

  return (action) => {
    const { shownAs } = action.intent;
    const asCalled = rulingOnTarget(action);
    const asShown = shownAs && rulingOnTarget({ ...action, intent: { ...action.intent, action: shownAs } });
    const own = stricter(asCalled, asShown ?? asCalled);
    return (action.intent.alternatives ?? []).reduce(
      (strictest, { action: amountsTo, name, anyTarget }, alternative) => {
        const other = { ...action, intent: { ...action.intent, action: amountsTo, target: { name } } };
        const rule = compiled.find(({ matches }) => matches(other));
        const holds = rule && (rule.hasTarget || (anyTarget && own.rule === undefined));
        return holds ? stricter(strictest, { ...rule.ruling, alternative }) : strictest;
      },
      own,
    );
  };
}

/** A stored rule in the terms of the `policy` setting. It holds no regular expression, since any operator can write one. */
export function toPolicyRule(rule: RuleConditions & Pick<PolicyRule, 'decision'>): PolicyRule {
  const { action, words, requests, sites, decision } = rule;
  const host = sites.length > 0 ? sites.flatMap((site) => [site, `*.${site}`]) : undefined;
  if (action === ON_REQUEST) return { request: requests, host, decision };
  const target = words.length > 0 ? words.map((each) => `*${normalizeLabel(each)}*`) : undefined;
  return { tool: [action], target, host, decision };
}

/** Adds stored rules to a policy. The strictest decision wins, so no stored rule can loosen another rule. */
export function tighten(policy: Policy, stored: StoredRule[], inputTools: readonly NamedTool[]): Policy {
  const added = stored.map((rule) => ({ name: rule.name, decide: createPolicy([toPolicyRule(rule)], inputTools) }));
  return (action) =>
    added.reduce(
      (strictest, { name, decide }) => stricter(strictest, { ...decide(action), rule: name }),
      policy(action),
    );
}

/** The part of the policy that a worker needs. */
export function workerPolicyOf(configured: PolicyRule[], stored: StoredRule[]): WorkerPolicy {
  const rules = [
    ...configured.map((rule, index) => ({ ...rule, label: index + 1 })),
    ...stored.map((rule) => ({ ...toPolicyRule(rule), label: rule.name })),
  ];
  const asData = ({ source, flags }: RegExp) => ({ source, flags });
  const requestRules = rules.flatMap(({ request, host, decision, label }) => {
    const requests = request?.map(parseRequestPattern).map(({ method, path }) => ({ method, path: asData(path) }));
    const hosts = host?.map((written) => asData(toPattern(toPunycode(written))));
    return requests ? { label, decision, requests, hosts } : [];
  });
  const onCalls = rules.filter(({ request }) => !request);
  return {
    restrictsCalls: onCalls.some(({ decision }) => decision !== 'allow'),
    callRules: createHash('sha256').update(JSON.stringify(onCalls)).digest('hex'),
    requestRules: requestRules.some(({ decision }) => decision !== 'allow') ? requestRules : [],
  };
}

/** A rule with a misspelt name would match nothing, and so quietly allow what it was written to stop. */
export function requireKnownNames(rules: PolicyRule[], tools: readonly NamedTool[]): void {
  const known = { tool: tools.map(({ name }) => name), toolset: tools.flatMap(({ toolsets }) => toolsets) };
  for (const [index, rule] of rules.entries()) {
    for (const key of ['tool', 'toolset'] as const) {
      const unknown = rule[key]?.find((written) => !condition([withUnderscores(written)])(known[key]));
      if (unknown === undefined) continue;
      const meant = nearest(unknown, known[key]);
      throw new WheelhouseError('invalid_argument', `Rule ${index + 1} of policy names no ${key}: "${unknown}".`, {
        next: meant ? `Did you mean ${meant}?` : 'The names are in docs/tools.md.',
      });
    }
  }
}
