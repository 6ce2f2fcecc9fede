import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import type { Browser } from '../../browsers/browser.ts';
import { createPolicy, inputToolsOf, tighten } from '../../guard/policy.ts';
import { noSuchRequest, refused } from '../../guard/request-errors.ts';
import { RETRY_WINDOW_MS } from '../../guard/requests.ts';
import { rulesOnBrowser } from '../../guard/rules.ts';
import type { Intent } from '../../protocol/intent.ts';
import { describeRule, type RuleLabel } from '../../protocol/rule-label.ts';
import { executeCdpCommand } from '../../tools/cdp/cdp-tool.ts';
import type { Registry } from '../../tools/registry.ts';
import type { Services } from '../../tools/services.ts';

const TOOL = executeCdpCommand.name;
const SENTENCE = 'Connect a CDP client, which can then act on any page without asking';

/** A client's clicks have no target for a rule to match, so connecting is judged as raw CDP that outlasts a page. */
export function createClientPolicy({ settings, rules, requests }: Services, registry: Registry) {
  const inputTools = inputToolsOf(registry.tools);
  const configured = createPolicy(settings.policy, inputTools);
  const intent: Intent = { sentence: SENTENCE, rawAccessTo: 'any_page' };

  return {
    /** Throws if a rule forbids a client. `asks` is the rule that wants an approval for one, if any does. */
    async judge(caller: Caller, browser: Browser) {
      const stored = rulesOnBrowser(await rules.ofAccount(browser.ownerId), browser.id);
      const policy = tighten(configured, stored, inputTools);
      const { decision, rule = 0 } = policy({ tool: TOOL, toolsets: ['cdp'], role: caller.account.role, intent });
      if (decision !== 'deny') return { stored, asks: decision === 'ask' ? rule : undefined };
      throw new WheelhouseError('permission_denied', `${describeRule(rule)} forbids what a CDP client could do.`, {
        next: 'Use the tools that click and type. Only a person can change the rules.',
        details: { policy_rule: rule },
      });
    },

    /** Returns once a person has approved this one connection. A later try finds the same request. */
    async requireApproval(caller: Caller, browser: Browser, rule: RuleLabel, signal: AbortSignal): Promise<void> {
      const callKey = requests.keyOf('cdp client', caller.account.id, caller.credential.id, browser.id);
      const [last] = await requests.ofCall(callKey);
      if (last?.state === 'denied' && Date.now() - Number(last.decided_at) < RETRY_WINDOW_MS) throw refused(last);
      const wanted = { caller, callKey, browserId: browser.id, tool: TOOL, summary: SENTENCE };
      const { id } =
        last?.state === 'pending' || last?.state === 'approved'
          ? last
          : await requests.open({ kind: 'approval', ...wanted, intent: { sentence: SENTENCE, rule } });

      const until = Date.now() + settings.limits.decision_wait;
      const request = await requests.waitFor(id, until, signal, ({ state }) => state !== 'pending');
      if (!request) throw noSuchRequest(id);
      if (request.state === 'pending') {
        const url = requests.urlOf(id);
        throw new WheelhouseError('approval_pending', `A CDP client needs an approval here. The request is at ${url}`, {
          next: 'Have a person approve it, then connect again.',
          details: { request_id: id, url },
        });
      }
      if (request.state !== 'approved' && request.state !== 'used') throw refused(request);
      if (await requests.records.change(id, 'approved', { state: 'used', used_at: Date.now() })) return;
      throw new WheelhouseError('approval_pending', 'Another connection has used that approval.', {
        next: 'Connect again to ask for another.',
      });
    },
  };
}
