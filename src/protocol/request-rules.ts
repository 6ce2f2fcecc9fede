// Rules on requests are written in the hub's policy and matched in the worker, where each request waits for the answer.
import { z } from 'zod';
import { ruleLabelSchema } from './rule-label.ts';

const patternSchema = z.object({ source: z.string(), flags: z.string() });

export const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

export const requestRuleSchema = z.object({
  label: ruleLabelSchema,
  decision: z.enum(['allow', 'ask', 'deny']),
  requests: z.array(z.object({ method: z.string(), path: patternSchema })),
  hosts: z.array(patternSchema).optional(),
});
export type RequestRule = z.infer<typeof requestRuleSchema>;

/** The spellings that a rule may use for an address's host: bare, and with its port. */
export function hostsOf(address: string | undefined): string[] {
  // The origin of a blob: address is that of the page that made it.
  const url = URL.parse(URL.parse(address ?? '')?.origin ?? '');
  if (!url) return [];
  const name = url.hostname.replace(/\.+$/, '');
  return [name, `${name}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`];
}

const percentDecoded = (text: string) =>
  text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString());

/** The path as servers read it: decoded, and without `;parameters`, doubled slashes or dot segments. */
function normalizedPath(path: string): string {
  const segments: string[] = [];
  for (const segment of percentDecoded(path).split(/[/\\]/)) {
    const name = segment.replace(/;.*/s, '');
    if (name === '..') segments.pop();
    else if (name && name !== '.') segments.push(name);
  }
  return `/${segments.join('/')}`;
}

/** A restriction holds for any spelling of a path. An `allow` holds only for the path that a server would read. */
function pathsOf({ pathname, search }: URL, decision: RequestRule['decision']): string[] {
  const path = normalizedPath(pathname);
  const paths = [path, `${path}/`, ...(decision === 'allow' ? [] : [pathname])];
  return paths.flatMap((each) => [each, each + search, each + percentDecoded(search)]);
}

/** Returns a function that gives a request's rule: the setting's first match, or a stored rule that is stricter. */
export function matchRequestRules(rules: readonly RequestRule[]) {
  const toRegExp = ({ source, flags }: z.infer<typeof patternSchema>) => new RegExp(source, flags);
  const compiled = rules.map((rule) => ({
    rule,
    hosts: rule.hosts?.map(toRegExp),
    requests: rule.requests.map(({ method, path }) => ({ method, path: toRegExp(path) })),
  }));

  return (method: string, address: string): RequestRule | undefined => {
    const url = URL.parse(address);
    if (!url || !/^https?:$/.test(url.protocol)) return undefined;
    const hostNames = hostsOf(address);
    const matching = compiled.filter(({ rule, hosts, requests }) => {
      if (hosts && !hosts.some((host) => hostNames.some((name) => host.test(name)))) return false;
      const paths = pathsOf(url, rule.decision);
      const ofMethod = requests.filter((request) => request.method === '*' || request.method === method.toUpperCase());
      return ofMethod.some(({ path }) => paths.some((each) => path.test(each)));
    });
    const candidates = matching.filter(({ rule }, index) => index === 0 || typeof rule.label === 'string');
    return candidates
      .map(({ rule }) => rule)
      .sort((one, other) => STRICTNESS[other.decision] - STRICTNESS[one.decision])[0];
  };
}
