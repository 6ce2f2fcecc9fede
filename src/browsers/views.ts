import type { Accounts } from '../accounts/accounts.ts';
import type { BrowserView } from '../protocol/api/browsers.ts';
import { listSandboxProcesses, PARTS, type Part } from '../protocol/commands/processes.ts';
import type { LaunchOptions } from '../protocol/launch.ts';
import { withoutCredentials } from '../protocol/proxy-address.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import { type Browser, type Browsers, type Need, shownStateOf } from './browser.ts';

interface ViewDeps {
  people: Accounts['people'];
  runtime: Runtime;
  send: Browsers['send'];
}

const PARTS_TIMEOUT_MS = 3000;

/** A proxy's address as it may be shown. */
function shownOptions({ proxy_server, ...options }: LaunchOptions): LaunchOptions {
  return proxy_server ? { ...options, proxy_server: withoutCredentials(proxy_server) } : options;
}

function missingParts({ headless }: Browser): Part[] {
  return PARTS.filter((name) => !headless || name === 'chromium' || name === 'worker').map((name) => ({
    name,
    state: 'missing',
    pid: null,
    restarts: 0,
    memory_bytes: null,
    cpu_percent: null,
    last_failure: null,
  }));
}

function healthOf(browser: Browser, parts: Part[]): BrowserView['health'] {
  const state = shownStateOf(browser);
  if (state === 'asleep' || state === 'stopping') return 'off';
  if (state === 'failed' || parts.some((part) => part.state === 'missing' || part.state === 'stopped')) return 'red';
  return state === 'running' && parts.every((part) => part.state === 'running') ? 'green' : 'yellow';
}

/** Describes a browser for the API, with its health as its worker's supervision reports it. */
export function createViewer({ people, runtime, send }: ViewDeps) {
  async function partsOf(browser: Browser, measure: boolean): Promise<Part[]> {
    if (browser.state !== 'running') return [];
    const options = { wake: false, deadline: Date.now() + PARTS_TIMEOUT_MS };
    const parts = await send(browser.id, listSandboxProcesses, { measure }, options).catch(() => missingParts(browser));
    // Finding the host's pids means reading every process, which a plain list need not pay for.
    const hostPids = measure ? await runtime.hostPids(browser.id) : undefined;
    return parts.map((part) => ({ ...part, pid: hostPids && part.pid ? (hostPids.get(part.pid) ?? part.pid) : null }));
  }

  return async (browser: Browser, access: Need, measure = false): Promise<BrowserView> => {
    const parts = await partsOf(browser, measure);
    const { name = '', display_name = '' } = (await people.find(browser.ownerId)) ?? {};
    return {
      id: browser.id,
      name: browser.name,
      is_default: browser.isDefault,
      owner: { id: browser.ownerId, name, display_name },
      access,
      persistent: browser.persistent,
      headless: browser.headless,
      state: shownStateOf(browser),
      state_reason: browser.stateReason,
      health: healthOf(browser, parts),
      parts,
      options: shownOptions(browser.options),
      allowed_addresses: browser.allowedAddresses,
      created_at: browser.createdAt,
      last_used_at: browser.lastUsedAt,
    };
  };
}
