import { AsyncLocalStorage } from 'node:async_hooks';
import { createKnownSecrets, type KnownSecret, type KnownSecrets } from './secrets/known-secrets.ts';
import { covers, siteOf } from './secrets/sites.ts';
import { withMasks } from './walker/occurrences.ts';

/**
 * Keeps secrets out of the text that leaves the worker. A field that holds one is hidden by the walker; this is for
 * the places where a site repeats it. Text is masked only with the secrets of the site that it came from:
 *
 * 1. the addresses given as `from`, if any;
 * 2. otherwise the pages that the current call is about, and the `url` of the object that holds the text;
 * 3. when neither is known, every site.
 *
 * An address inside a text is also masked with the secrets of its own site.
 */
export interface Masker {
  secrets: KnownSecrets;
  mask(text: string, from?: readonly string[]): string;
  /** The same, for many texts from one place. */
  maskFrom(from: readonly string[]): (text: string) => string;
  /** Masks every string inside plain data. */
  maskData<T>(data: T): T;
  /** Runs one call of the hub. The call's scope follows its promises, so no feature can forget to pass it on. */
  runCall<T>(work: (scope: CallScope) => Promise<T>): Promise<T>;
  /** Says which pages the current call is about. It is asked each time, since an action may leave the page. */
  setPagesOfCall(addresses: () => string[]): void;
}

export interface CallScope {
  addresses?: () => string[];
  /** True once any text has been masked during the call. */
  masked: boolean;
}

const ADDRESS = /(https?:\/\/[^\s"'<>/?#]+)[^\s"<>]*/g;

function maskWith(secrets: readonly KnownSecret[], text: string): string {
  const spans = secrets.flatMap((secret) => secret.find(text));
  return spans.length === 0 ? text : withMasks(text, spans);
}

export function createMasker(): Masker {
  const secrets = createKnownSecrets();
  const calls = new AsyncLocalStorage<CallScope>();

  function maskerFor(from: readonly string[] | undefined): (text: string) => string {
    const own = from ? secrets.of(from.map((address) => siteOf(address))) : secrets.all();
    const others = secrets.all().filter((secret) => !own.includes(secret));
    function maskAddress(address: string, origin: string): string {
      const site = siteOf(origin);
      return maskWith(
        others.filter((secret) => covers(secret.site, site)),
        address,
      );
    }
    return (text) => {
      const inProse = maskWith(own, text);
      const masked = others.length === 0 ? inProse : inProse.replace(ADDRESS, maskAddress);
      const call = masked === text ? undefined : calls.getStore();
      if (call) call.masked = true;
      return masked;
    };
  }

  function maskValue(value: unknown, from: string[] | undefined, mask = maskerFor(from)): unknown {
    if (typeof value === 'string') return mask(value);
    if (Array.isArray(value)) return value.map((inner) => maskValue(inner, from, mask));
    if (typeof value !== 'object' || value === null) return value;
    const within = 'url' in value && typeof value.url === 'string' ? [...(from ?? []), value.url] : from;
    const maskInner = within === from ? mask : maskerFor(within);
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, maskValue(inner, within, maskInner)]));
  }

  const knowsNone = () => secrets.all().length === 0;
  const pagesOfCall = () => calls.getStore()?.addresses?.();

  return {
    secrets,
    mask: (text, from) => (knowsNone() ? text : maskerFor(from ?? pagesOfCall())(text)),
    maskFrom: maskerFor,
    maskData: <T>(data: T) => (knowsNone() ? data : (maskValue(data, pagesOfCall()) as T)),
    runCall(work) {
      const scope = { masked: false };
      return calls.run(scope, work, scope);
    },
    setPagesOfCall(addresses) {
      const call = calls.getStore();
      if (call) call.addresses = addresses;
    },
  };
}
