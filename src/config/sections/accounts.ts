import { z } from 'zod';
import { duration, flag, listedWord, listOf, oneOf, refusing, text, whole } from '../values.ts';

const DAY_MS = 86_400_000;

const emailDomain = refusing(listedWord, [
  [/[@*/:]|^\.|\.$/, 'Give each domain in full and alone, such as example.com'],
]).toLowerCase();

export const accountsSection = z.strictObject({
  passwords: flag.prefault(true).describe('People may sign in with a password; when false, by link or OpenID Connect'),
  sign_up: flag.prefault(false).describe('Anyone who reaches the hub may make an account with a password'),
  sign_up_role: oneOf(['viewer', 'operator'])
    .prefault('viewer')
    .describe('The role of an account that is made by open sign-up or through OpenID Connect'),
  sign_in_attempts: whole(1, 100_000)
    .prefault(10)
    .describe('Wrong passwords in 15 minutes for one account from one address'),
  session_lifetime: duration
    .refine((ms) => ms >= 60_000 && ms <= 400 * DAY_MS, 'Use from 1m to 400d')
    .prefault('30d')
    .describe('How long a person stays signed in'),
});

export const oidcSection = z
  .strictObject({
    issuer: z
      .url({ protocol: /^https?$/, error: 'Use an address such as https://accounts.example.com' })
      .optional()
      .describe('The OpenID Connect provider that people may sign in through'),
    client_id: text.optional().describe('The id that the provider gave this hub'),
    client_secret: text.optional().describe('Its secret, unless the hub is a public client'),
    name: text.prefault('single sign-on').describe('What the sign-in page calls the provider'),
    sign_up: flag.prefault(false).describe('Whoever the provider knows gets an account at their first sign-in'),
    sign_up_domains: listOf(emailDomain)
      .prefault([])
      .describe('With `sign_up` off, people with a verified email at these domains still get one'),
  })
  .refine(({ issuer, client_id }) => !issuer || client_id, {
    path: ['client_id'],
    error: 'Set it, as oidc.issuer is set',
  })
  .refine(({ issuer, client_id }) => issuer || !client_id, {
    path: ['issuer'],
    error: 'Set it, as oidc.client_id is set',
  });

export const oauthSection = z.strictObject({
  enabled: flag.prefault(true).describe('MCP clients may connect through OAuth, which needs loopback or HTTPS'),
  discovery: flag
    .prefault(true)
    .describe('The hub tells clients about OAuth; turn it off for one that then ignores the token it was given'),
  metadata_documents: flag
    .optional()
    .describe('Clients are told to use metadata documents; by default only with `egress.public`, until a fetch fails'),
});

export const trustedProxiesSetting = listOf(
  z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'Use an address or a network, such as 127.0.0.1 or 10.0.0.0/8'),
)
  .prefault([])
  .describe('Reverse proxies whose `X-Forwarded-For` is believed, so that sign-in attempts are counted per visitor');
