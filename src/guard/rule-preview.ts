import type { JournalEntry } from '../protocol/api/journal.ts';
import { ON_REQUEST, type RuleConditions } from '../protocol/api/rules.ts';
import { callDetailsSchema, type RecordedIntent } from '../protocol/call-details.ts';
import { matchRequestRules } from '../protocol/request-rules.ts';
import { createPolicy, type NamedTool, toPolicyRule, workerPolicyOf } from './policy.ts';

export interface RuleMatch {
  entry: JournalEntry;
  request?: string;
}

/** The recorded calls that a rule matches. It runs the matchers that enforce rules, on what the journal has kept. */
export function matchEntries(
  conditions: RuleConditions,
  entries: JournalEntry[],
  inputTools: readonly NamedTool[],
): RuleMatch[] {
  const rules = [toPolicyRule({ ...conditions, decision: 'ask' })];
  const policy = createPolicy(rules, inputTools);
  const ruleForRequest = matchRequestRules(workerPolicyOf(rules, []).requestRules);

  return entries.flatMap((entry) => {
    const details = callDetailsSchema.safeParse(entry.details).data ?? {};
    const { sent = [], other_intents = [], raw_access } = details;
    if (conditions.action === ON_REQUEST) {
      const request = sent.find((each) => ruleForRequest(each.method, each.url));
      return request ? { entry, request: `${request.method} ${request.url}` } : [];
    }
    function isHeld({ amounts_to, target, ...own }: RecordedIntent): boolean {
      const { url, page_url } = own.url ? own : details;
      const intent = {
        sentence: entry.summary,
        action: amounts_to,
        url,
        pageUrl: page_url,
        target: target === undefined ? undefined : { name: target },
        rawAccessTo: raw_access,
      };
      return policy({ tool: entry.action, toolsets: [], role: 'operator', intent }).decision === 'ask';
    }
    return [details, ...other_intents].some(isHeld) ? { entry } : [];
  });
}
