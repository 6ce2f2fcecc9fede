import { z } from 'zod';
import { postgresUrl } from './postgres-url.ts';
import { accountsSection, oauthSection, oidcSection, trustedProxiesSetting } from './sections/accounts.ts';
import { browserSection } from './sections/browser.ts';
import { desktopsSection } from './sections/desktops.ts';
import { dockerSection } from './sections/docker.ts';
import { egressSection } from './sections/egress.ts';
import { kubernetesSection } from './sections/kubernetes.ts';
import { limitsSection } from './sections/limits.ts';
import { notifySection } from './sections/notify.ts';
import { opsAgentSection, toolsSection } from './sections/ops.ts';
import { policySection } from './sections/policy.ts';
import { duration, listedWord, listOf, oneOf, refusing, text, whole } from './values.ts';

const hubName = refusing(listedWord, [
  [/[/\\@?#*]|^\./, 'Give each name in full, with no scheme, path or wildcard'],
]).refine((host) => URL.canParse(`http://${host}`), 'Use HOST or HOST:PORT, with an IPv6 address in brackets');

/** Every setting, for the file, the environment, the flags and the reference alike. */
export const settingsSchema = z.strictObject({
  port: whole(0, 65_535).prefault(8931).describe('The one port; 0 takes any that is free'),
  host: refusing(listedWord, [[/\/|^[^:]+:\d+$/, 'Give an address alone, such as 0.0.0.0; the port is `port`']])
    .prefault('127.0.0.1')
    .describe('The address to listen on'),
  public_url: z
    .url({ protocol: /^https?$/, error: 'Use an address such as https://wheelhouse.example.com' })
    .refine((url) => (URL.parse(url)?.pathname ?? '/') === '/', 'Leave the path out: the hub needs a host of its own')
    .transform((url) => new URL(url).origin)
    .optional()
    .describe('The address that people and clients use, when it is not the one listened on'),
  allowed_hosts: listOf(hubName).prefault([]).describe('Further `host[:port]` names by which the hub may be addressed'),
  trusted_proxies: trustedProxiesSetting,
  shutdown_delay: duration
    .prefault(0)
    .describe('How long a hub that is told to stop goes on serving, while `/readyz` sends a load balancer elsewhere'),
  log_level: oneOf(['trace', 'debug', 'info', 'warn', 'error', 'silent']).prefault('info').describe('What is logged'),
  runtime: oneOf(['local', 'docker', 'kubernetes']).prefault('local').describe('What makes sandboxes'),
  database_url: postgresUrl
    .optional()
    .describe('A PostgreSQL database for the store; without it, SQLite in the data folder'),
  replica_port: whole(0, 65_535)
    .prefault(0)
    .describe('On PostgreSQL, where other replicas reach the ports that are exposed through this one; 0 takes any'),
  secret_key_file: text
    .optional()
    .describe('The key that encrypts secrets and cookies, in place of `secret.key` in the data folder'),
  isolation: oneOf(['sandbox', 'none'])
    .prefault('sandbox')
    .describe("`none` switches off Chromium's own sandbox and, under the `local` runtime, the one around it"),
  sandbox_uid: whole(1, 4_294_967_294).prefault(60_900).describe('The user id of sandboxes when root starts the hub'),
  accounts: accountsSection.prefault({}),
  oidc: oidcSection.prefault({}),
  oauth: oauthSection.prefault({}),
  browser: browserSection.prefault({}),
  docker: dockerSection.prefault({}),
  kubernetes: kubernetesSection.prefault({}),
  egress: egressSection.prefault({}),
  policy: policySection.prefault([]),
  plugins: listOf(text)
    .prefault([])
    .describe('ES modules that each add a toolset: paths from the data folder, or package names. They run in the hub'),
  notify: notifySection.prefault({}),
  limits: limitsSection.prefault({}),
  desktops: desktopsSection.prefault({}),
  tools: toolsSection.prefault({}),
  ops_agent: opsAgentSection.prefault({}),
});

/** Durations are in milliseconds here, and sizes in bytes. */
export type Settings = z.output<typeof settingsSchema> & { data_dir: string };
