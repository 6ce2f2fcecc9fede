import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, VERSION } from '../base/installation.ts';
import type { Settings } from '../config/settings.ts';
import { CLIENTS, clientSnippet } from '../protocol/client-snippets.ts';
import type { Services } from '../tools/services.ts';

const indented = (text: string) => text.replace(/^/gm, '  ');

/** How this installation is run from a shell: by name once it is installed, and by path from a checkout. */
function commandName(): string {
  const inCheckout = existsSync(join(PACKAGE_ROOT, 'src'));
  if (!inCheckout) return 'wheelhouse';
  return `node ${join(process.cwd(), '/') === PACKAGE_ROOT ? 'bin/wheelhouse.js' : JSON.stringify(join(PACKAGE_ROOT, 'bin/wheelhouse.js'))}`;
}

function reachOf(egress: Settings['egress'], command: string): string {
  const allowed = egress.allow.join(', ');
  if (allowed) return egress.public ? `Browsers reach public sites and ${allowed}.` : `Browsers reach only ${allowed}.`;
  const reach = egress.public ? 'public sites only' : 'no site';
  const how = indented(`${command} serve --allow localhost:3000`);
  return `Browsers reach ${reach}. To let them open your own app, start the hub with:\n${how}`;
}

/** Makes the owner's first token, once for each data folder. */
async function firstToken({ settings, accounts }: Services): Promise<string | undefined> {
  const marker = join(settings.data_dir, 'welcomed');
  if (existsSync(marker)) return undefined;
  const caller = await accounts.localCaller();
  const { token } = await accounts.tokens.create({ account: caller.account, name: 'first token' }, caller);
  writeFileSync(marker, '', { mode: 0o600 });
  return token;
}

/** What `serve` tells the person who started it. */
export async function welcome(services: Services, withCredentials: boolean): Promise<string> {
  const { settings, accounts, publicUrl: url } = services;
  const command = commandName();
  const token = withCredentials ? await firstToken(services) : undefined;
  const { account } = await accounts.localCaller();
  // Output that no person is reading is probably a log, which is no place for a new link at every start.
  const link = token || (withCredentials && process.stdout.isTTY) ? await accounts.links.create(account) : undefined;

  const sections = [`Wheelhouse ${VERSION} is running at ${url}, with MCP at ${url}/mcp`];
  if (settings.isolation === 'none') {
    const lack = settings.runtime === 'local' ? 'with no sandbox around them' : "without Chromium's own sandbox";
    sections.push(`WARNING: isolation is none. Browsers run ${lack}.`);
  }
  sections.push(
    link
      ? `Sign in as ${account.name} (the link works once, for 15 minutes):\n${indented(link.url)}`
      : `Get a sign-in link:\n${indented(`${command} user link ${account.name}`)}`,
  );
  if (!token) {
    sections.push(`Connect an agent (${CLIENTS.join(', ')}):\n${indented(`${command} connect claude-code`)}`);
    return `\n${sections.join('\n\n')}\n`;
  }
  const generic = { mcpServers: { wheelhouse: { url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } } } };
  sections.push(
    `Your token (shown only now):\n${indented(token)}`,
    `Claude Code:\n${indented(clientSnippet('claude-code', { url, token }).text)}`,
    `Cursor, and other clients set up with JSON:\n${indented(JSON.stringify(generic))}`,
    `Others (${CLIENTS.join(', ')}):\n${indented(`${command} connect CLIENT`)}`,
    reachOf(settings.egress, command),
  );
  if (!settings.public_url) {
    sections.push(
      'To reach the hub from a phone, add --host 0.0.0.0 --public-url http://THIS-MACHINE:PORT on a network that you\n' +
        `trust, or put TLS in front:\n${indented(`${command} proxy-config caddy --public-url https://NAME`)}`,
    );
  }
  return `\n${sections.join('\n\n')}\n`;
}
