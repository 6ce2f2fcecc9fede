import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { afterEach, expect, test, vi } from 'vitest';
import { everythingStored, temporaryAccounts } from '../../../test/harness/accounts.ts';

const SITE = 'https://shop.example';
const USE = { form: 'secret', name: 'shop', origin: SITE, field: 'password' };
const PASSWORD = 'pässword 密码 "quoted"';
// The seed and the codes are the test vectors of RFC 6238.
const SEED = 'GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ';

afterEach(() => vi.useRealTimers());

async function withSecret(values = {}) {
  const made = await temporaryAccounts();
  const { secrets } = made.accounts;
  await secrets.put(made.owner, 'shop', { origins: [SITE], password: PASSWORD, totp_seed: SEED, ...values });
  return {
    ...made,
    secrets,
    reveal: (form, origin = SITE) =>
      secrets.reveal(made.owner.account, { form, name: 'shop', origin, field: 'password' }),
  };
}

test("a secret's value is revealed unchanged, and is in neither the store, the journal nor a list", async () => {
  const { secrets, owner, reveal, store } = await withSecret();
  expect(await reveal('secret')).toBe(PASSWORD);
  expect(await secrets.names(owner.account)).toEqual([
    { name: 'shop', origins: [SITE], fields: 'password', forms: ['secret', 'totp'] },
  ]);
  const stored = await everythingStored(store);
  expect(['pässword', SEED, SITE].map((text) => stored.includes(text))).toEqual([false, false, true]);
});

test.each([
  [SEED, '287082'],
  [SEED.toLowerCase().replace(/.{4}/g, '$& '), '287082'],
  [`otpauth://totp/Shop:ada?secret=${SEED}&digits=8&issuer=Shop`, '94287082'],
])('the TOTP seed %s gives the current code', async (totp_seed, code) => {
  const { reveal } = await withSecret({ totp_seed });
  vi.setSystemTime(59_000);
  expect(await reveal('totp')).toBe(code);
});

test('a secret is revealed only on its exact origins, and a refusal is journalled', async () => {
  const { reveal, journal } = await withSecret({ origins: ['Shop.Example', 'http://localhost:3000/login?a=1'] });
  for (const origin of [SITE, 'http://localhost:3000']) expect(await reveal('secret', origin)).toBe(PASSWORD);
  const others = [
    'http://shop.example',
    `${SITE}:8443`,
    `${SITE}.test`,
    'https://a.shop.example',
    'http://localhost',
    'null',
  ];
  for (const origin of others)
    await expect(reveal('secret', origin)).rejects.toMatchObject({ code: 'permission_denied' });
  expect((await journal.list({ action: 'secret.used', outcome: 'failed' }, { limit: 50 })).items).toHaveLength(
    others.length,
  );
});

test('an update keeps an omitted value, removes a null one, and changes nothing on bad input', async () => {
  const { secrets, owner, reveal } = await withSecret();
  const put = (values, name = 'shop') => secrets.put(owner, name, { origins: [SITE], ...values });
  await put({ totp_seed: null });
  await expect(reveal('totp')).rejects.toMatchObject({
    code: 'not_found',
    next: expect.stringContaining('{{secret:shop}}'),
  });
  for (const bad of [
    { password: null },
    { totp_seed: '234567' },
    { totp_seed: 'not base 32!' },
    { totp_seed: `otpauth://hotp/a?secret=${SEED}&counter=1` },
    ...['*.shop.example', 'file:///etc', '', 'ada@shop.example'].map((origin) => ({ origins: [origin] })),
  ]) {
    await expect(put(bad)).rejects.toMatchObject({ code: 'invalid_argument' });
  }
  await expect(put({ password: 'x' }, 'a}}b')).rejects.toMatchObject({ code: 'invalid_argument' });
  expect(await reveal('secret')).toBe(PASSWORD);
});

test('a secret cannot be decrypted for another account or with another key', async () => {
  const { accounts, secrets, store, folder, owner } = await withSecret();
  writeFileSync(join(folder, 'secret.key'), 'k'.repeat(43));
  const rekeyed = (await temporaryAccounts({ folder })).accounts.secrets;
  await expect(rekeyed.reveal(owner.account, USE)).rejects.toThrow('cannot be decrypted');
  const ada = await accounts.people.add({ name: 'ada', role: 'admin' });
  await expect(secrets.reveal(ada, USE)).rejects.toMatchObject({ code: 'not_found' });
  await sql`update secrets set account_id = ${ada.id}`.execute(store.db);
  await expect(secrets.reveal(ada, USE)).rejects.toThrow('cannot be decrypted');
});
