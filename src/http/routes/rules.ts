import { type Caller, requireRole } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { inputToolsOf } from '../../guard/policy.ts';
import { matchEntries } from '../../guard/rule-preview.ts';
import type { RuleScope } from '../../guard/rules.ts';
import { latestCalls } from '../../journal/timeline.ts';
import {
  addRule,
  listPolicySetting,
  listRules,
  ON_REQUEST,
  previewRule,
  type RuleDraft,
  removeRule,
} from '../../protocol/api/rules.ts';
import type { Registry } from '../../tools/registry.ts';
import type { Services } from '../../tools/services.ts';
import { DONE, type Route, route } from '../route.ts';

const PREVIEW_STEPS = 500;
const PREVIEW_MATCHES = 20;

export function ruleRoutes({ rules, browsers, store, settings }: Services, registry: Registry): Route[] {
  /** Checks that the caller may make this rule, and says whose browsers it covers. */
  async function scopeOf(caller: Caller, { scope, browser_id, action }: RuleDraft): Promise<RuleScope> {
    const tool = registry.tools.find(({ name }) => name === action);
    // An agent that may not wait for a person could never learn of an approval.
    if (action !== ON_REQUEST && (!tool || tool.policy.passive)) {
      throw new WheelhouseError('invalid_argument', 'A rule cannot hold that kind of step.', {
        next: 'Choose another, such as a click or a request.',
      });
    }
    if (scope === 'account') return { ownerId: caller.account.id, browserId: null };
    if (scope === 'browser') {
      const { id, ownerId } = await browsers.existing(caller, browser_id, 'own');
      return { ownerId, browserId: id };
    }
    requireRole(caller, 'admin', 'A rule for the whole hub');
    return { ownerId: null, browserId: null };
  }

  return [
    route(listRules, ({ caller, query }) => rules.list(caller, query)),
    route(listPolicySetting, async () => ({ items: settings.policy })),

    route(addRule, async ({ caller, body }) => {
      const scope = await scopeOf(caller, body);
      const rule = await rules.add(caller, scope, body);
      await browsers.applyRules(scope);
      return rule;
    }),

    route(previewRule, async ({ caller, body }) => {
      const entries = await latestCalls(store, await scopeOf(caller, body), PREVIEW_STEPS);
      const matches = matchEntries(body, entries, inputToolsOf(registry.tools));
      return { examined: entries.length, matched: matches.length, items: matches.slice(0, PREVIEW_MATCHES) };
    }),

    route(removeRule, async ({ caller, params }) => {
      await browsers.applyRules(await rules.remove(caller, params.id));
      return DONE;
    }),
  ];
}
