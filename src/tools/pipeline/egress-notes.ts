import { WheelhouseError } from '../../base/errors.ts';
import type { Refused } from '../../egress/block-journal.ts';
import type { Egress } from '../../egress/egress.ts';
import { canonicalHost, hostAndPort } from '../../protocol/address-rule.ts';
import type { ToolResult } from '../tool.ts';

const MAX_LISTED = 5;

const addressOf = ({ host, port }: Refused) => hostAndPort(host, port);

function addressInUrl(text: unknown): string | undefined {
  if (typeof text !== 'string' || !URL.canParse(text)) return undefined;
  const { hostname, port, protocol } = new URL(text);
  return hostAndPort(canonicalHost(hostname) ?? hostname, Number(port || (protocol === 'https:' ? 443 : 80)));
}

/** Collects the requests that the egress proxy blocks during one call, since Chromium is not told the reason. */
export function watchEgress(egress: Egress, isWatched: (browserId: string) => boolean) {
  const blocked = new Map<string, Refused>();
  const unreachable = new Map<string, Refused>();
  const into = (refusals: Map<string, Refused>) => (refused: Refused) => {
    if (isWatched(refused.browserId) && refusals.size < 1000) refusals.set(addressOf(refused), refused);
  };
  const stops = [egress.onBlocked(into(blocked)), egress.onUnreachable(into(unreachable))];

  return {
    stop(): void {
      for (const stop of stops) stop();
    },

    /** Gives a failed navigation its real cause. */
    explain(error: WheelhouseError): WheelhouseError {
      const address = addressInUrl(error.details.failed_url);
      if (address === undefined) return error;
      // A block that names another address is the browser's own proxy being refused.
      const block = blocked.get(address) ?? (unreachable.has(address) ? undefined : [...blocked.values()].at(-1));
      const cause = block ?? unreachable.get(address);
      if (!cause) return error;
      return new WheelhouseError(block ? 'egress_blocked' : 'unavailable', cause.reason, {
        next: cause.next || error.next,
        details: { ...error.details, host: cause.host, port: cause.port },
      });
    },

    annotate(result: ToolResult): ToolResult {
      const all = [...blocked.values()];
      const [first] = all;
      if (!first) return result;
      const listed = all.slice(0, MAX_LISTED);
      const blocked_requests = listed.map(({ host, port, reason, next }) => ({ host, port, reason, next_step: next }));
      if ('json' in result) return { ...result, json: { ...result.json, blocked_requests } };
      const more = all.length > listed.length ? ` and ${all.length - listed.length} more` : '';
      const line = `Blocked requests (egress_blocked): ${listed.map(addressOf).join(', ')}${more}. ${first.next}`;
      return { ...result, text: `${result.text}\n${line}`, data: { ...result.data, blocked_requests } };
    },
  };
}
