import { seal, unseal } from '../base/seal.ts';
import type { LaunchOptions } from '../protocol/launch.ts';
import { withoutCredentials } from '../protocol/proxy-address.ts';

const LABEL = 'proxy_server';

/** A proxy's address with a password is kept twice: encrypted whole, and plain without the password. */
type StoredOptions = LaunchOptions & { sealed_proxy_server?: string };

const hasCredentials = (proxy: string | undefined): proxy is string =>
  proxy !== undefined && proxy !== withoutCredentials(proxy);

/** Version 0.1.0 stored proxy passwords unencrypted. */
export const holdsPlainPassword = (stored: string) =>
  hasCredentials((JSON.parse(stored) as StoredOptions).proxy_server);

export function encodeOptions(key: Buffer, options: LaunchOptions): string {
  const { proxy_server: proxy } = options;
  if (!hasCredentials(proxy)) return JSON.stringify(options);
  const sealed_proxy_server = seal(key, LABEL, proxy);
  return JSON.stringify({
    ...options,
    proxy_server: withoutCredentials(proxy),
    sealed_proxy_server,
  } satisfies StoredOptions);
}

export function decodeOptions(key: Buffer, stored: string): LaunchOptions {
  const { sealed_proxy_server: sealed, ...options }: StoredOptions = JSON.parse(stored);
  try {
    return sealed ? { ...options, proxy_server: unseal(key, LABEL, sealed) } : options;
  } catch {
    // The hub's key was lost. The browser still goes through its proxy, which will ask for the password.
    return options;
  }
}
