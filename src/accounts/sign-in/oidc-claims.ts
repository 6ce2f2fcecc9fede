import { z } from 'zod';

const TIMEOUT_MS = 10_000;

const claimsSchema = z.looseObject({ sub: z.union([z.string(), z.number()]), email: z.string().nullish() });
type Claims = z.infer<typeof claimsSchema>;

/** Some providers send their booleans as text or as 1. */
const isTrue = (claim: unknown) => /^(true|1)$/i.test(String(claim));

async function fetchJson(url: string, headers = {}): Promise<unknown> {
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${new URL(url).pathname} answered ${response.status}.`);
  return response.json();
}

async function fetchUserInfo(discoveryUrl: string, accessToken: string): Promise<Claims | undefined> {
  const { userinfo_endpoint } = z
    .object({ userinfo_endpoint: z.url().optional() })
    .parse(await fetchJson(discoveryUrl));
  if (!userinfo_endpoint) return undefined;
  return claimsSchema.parse(await fetchJson(userinfo_endpoint, { authorization: `Bearer ${accessToken}` }));
}

/**
 * Who has signed in, from an ID token that has already been verified. An email counts as verified only if the
 * response that contains it says so: `email_verified` in the token, Entra's `xms_edov` there, or else `email_verified` from
 * the userinfo endpoint, which is where Okta puts it.
 */
export async function readProfile(
  discoveryUrl: string,
  { idToken, accessToken = '' }: { idToken?: string; accessToken?: string },
  onFailure: (error: unknown) => void,
) {
  if (!idToken) return null;
  const token = claimsSchema.parse(JSON.parse(Buffer.from(idToken.split('.')[1] ?? '', 'base64url').toString()));
  const profileOf = (claims: Claims, verified: unknown) => ({
    ...claims,
    id: claims.sub,
    sub: String(claims.sub),
    emailVerified: isTrue(verified),
  });
  const verified = token.email_verified ?? token.xms_edov;
  if (token.email && verified !== undefined) return profileOf(token, verified);

  // Someone who is already tied to an account needs no address, so the token alone may do.
  const info = await fetchUserInfo(discoveryUrl, accessToken).catch(onFailure);
  if (!info) return profileOf(token, false);
  if (String(info.sub) !== String(token.sub)) return null;
  return profileOf({ ...token, ...info }, info.email && info.email_verified);
}
