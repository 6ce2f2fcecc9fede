import type { Command } from 'commander';
import { WheelhouseError } from '../base/errors.ts';
import { addCommand, type CommonOptions, print } from './command.ts';

type CdpOptions = CommonOptions & { browser?: string; user?: string };

async function connect(options: CdpOptions) {
  const { connectAsAgent } = await import('./shell/connect.ts');
  const api = await connectAsAgent({ ...options, tools: 'cdp' });
  const json = { browser_id: options.browser };
  const newUrl = () =>
    api.json<{ url: string; browser_id: string }>('POST', '/api/cdp-urls', { json }).catch((error) => {
      // The hub's own advice is for an agent.
      if (!(error instanceof WheelhouseError) || error.details.error !== 'BrowserNotFound') throw error;
      throw new WheelhouseError(error.code, error.message, {
        next: 'List them with `wheelhouse call browser_control --action list`.',
      });
    });
  return { api, newUrl };
}

async function printUrl(options: CdpOptions): Promise<void> {
  const made = await (await connect(options)).newUrl();
  print(options, made, [made.url]);
}

async function bridge(options: CdpOptions): Promise<void> {
  const { openCdpBridge } = await import('./cdp-bridge.ts');
  // A wrong token or name is reported now, and not to the first client.
  const { browser_id } = await (await connect(options)).newUrl();
  // Found anew for each client, since a local hub has another key after a restart.
  const { url, close } = await openCdpBridge(browser_id, async () => {
    const { api, newUrl } = await connect({ ...options, browser: browser_id });
    return { api, url: (await newUrl()).url };
  });
  print(options, { url, browser_id }, [url]);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, close);
}

export function addCdp(program: Command): void {
  const add = (usage: string, description: string) =>
    addCommand(program, { usage, description, example: `${usage} --browser default`, json: true })
      .option('--browser <name>', 'the browser (default: the one that a call with no browser_id gets)')
      .option('--user <name>', 'on the local hub, act as this account (default: owner)');
  add('cdp-url', 'print a short-lived address at which Playwright, Puppeteer or another CDP client connects').action(
    printUrl,
  );
  add('cdp-bridge', "serve a CDP address on loopback at which a client's own file paths work, until Ctrl-C").action(
    bridge,
  );
}
