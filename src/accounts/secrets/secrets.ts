import { WheelhouseError } from '../../base/errors.ts';
import { seal, unseal } from '../../base/seal.ts';
import { shorten } from '../../base/text.ts';
import { type Page, type PageQuery, toPage } from '../../protocol/api/endpoint.ts';
import { type Secret, secretNameSchema } from '../../protocol/api/secrets.ts';
import type { SecretUse } from '../../protocol/worker-link.ts';
import type { Account, Caller } from '../caller.ts';
import type { AccountsContext } from '../context.ts';
import { parseInput } from '../parse-input.ts';
import type { SecretRow } from '../tables.ts';
import { currentCode, normalizeSeed } from './totp.ts';

type Form = Secret['forms'][number];

/** A value that is left out is kept, and null removes it. */
interface SecretValues {
  origins: string[];
  fields?: Secret['fields'];
  password?: string | null;
  totp_seed?: string | null;
}

const COLUMNS = { secret: 'sealed_password', totp: 'sealed_totp' } as const;

function toSecret(row: SecretRow): Secret {
  const forms = (['secret', 'totp'] as const).filter((form) => row[COLUMNS[form]] !== null);
  return {
    name: row.name,
    origins: JSON.parse(row.origins),
    fields: row.fields,
    forms,
    updated_at: row.updated_at,
    last_used_at: row.last_used_at,
  };
}

function parseOrigin(written: string, index: number): string {
  const text = written.includes('://') ? written.trim() : `https://${written.trim()}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !/[*,]/.test(url.hostname)) return url.origin;
  throw new WheelhouseError('invalid_argument', `Site ${index + 1} in the list is not a valid address.`, {
    next: 'Name each site in full, such as https://login.example.com. There are no wildcards.',
    details: { field: 'origins' },
  });
}

/** Passwords and TOTP seeds that an agent types by placeholder, and never sees. */
export function createSecrets({ db, keys, record }: AccountsContext) {
  const ownedBy = (account: Account) => db.selectFrom('secrets').selectAll().where('account_id', '=', account.id);
  const find = (account: Account, name: string) => ownedBy(account).where('name', '=', name).executeTakeFirst();
  const labelOf = (account: Account, name: string, form: Form) => `${account.id}/${name}/${form}`;

  async function names(account: Account): Promise<Pick<Secret, 'name' | 'origins' | 'fields' | 'forms'>[]> {
    const rows = await ownedBy(account).orderBy('name').execute();
    return rows.map(toSecret).map(({ name, origins, fields, forms }) => ({ name, origins, fields, forms }));
  }

  async function missing(account: Account, name: string, form: Form): Promise<WheelhouseError> {
    const known = (await names(account)).flatMap((secret) => secret.forms.map((each) => `{{${each}:${secret.name}}}`));
    const others = known.length > 0 ? `These exist: ${shorten(known.join(', '), 1000)}. ` : '';
    return new WheelhouseError('not_found', `There is no stored {{${form}:${shorten(name, 64)}}}.`, {
      next: `${others}A person can store one under Secrets in the dashboard.`,
    });
  }

  function open(account: Account, name: string, form: Form, sealed: string): string {
    try {
      return unseal(keys.secrets, labelOf(account, name, form), sealed);
    } catch (cause) {
      throw new WheelhouseError('failed_precondition', `The secret ${name} cannot be decrypted with this hub's key.`, {
        next: 'Ask a person to store it again, or to restore secret.key from a backup.',
        cause,
      });
    }
  }

  return {
    names,

    async list(account: Account, { limit, cursor = '' }: PageQuery): Promise<Page<Secret>> {
      const rows = await ownedBy(account)
        .where('name', '>', cursor)
        .orderBy('name')
        .limit(limit + 1)
        .execute();
      return toPage(rows.map(toSecret), limit, (secret) => secret.name);
    },

    async put(by: Caller, name: string, values: SecretValues): Promise<Secret> {
      parseInput(secretNameSchema, name, 'name');
      const origins = [...new Set(values.origins.map(parseOrigin))];
      const before = await find(by.account, name);
      const sealed = (form: Form, value: string | null | undefined) => {
        if (value === undefined) return before?.[COLUMNS[form]] ?? null;
        return value === null ? null : seal(keys.secrets, labelOf(by.account, name, form), value);
      };
      const changes = {
        origins: JSON.stringify(origins),
        fields: values.fields ?? before?.fields ?? 'password',
        sealed_password: sealed('secret', values.password),
        sealed_totp: sealed('totp', values.totp_seed && normalizeSeed(values.totp_seed)),
        updated_at: Date.now(),
      };
      if (!changes.sealed_password && !changes.sealed_totp) {
        throw new WheelhouseError('invalid_argument', 'A secret needs a value.', {
          next: 'Give a password, a seed for one-time codes, or both.',
          details: { field: 'password' },
        });
      }
      const row = await db
        .insertInto('secrets')
        .values({ account_id: by.account.id, name, ...changes })
        .onConflict((conflict) => conflict.columns(['account_id', 'name']).doUpdateSet(changes))
        .returningAll()
        .executeTakeFirstOrThrow();
      const summary = `Stored the secret ${name} for ${origins.join(', ')}`;
      await record({ action: 'secret.stored', summary, by, details: { name, origins, fields: row.fields } });
      return toSecret(row);
    },

    async remove(by: Caller, name: string): Promise<void> {
      if (!(await find(by.account, name))) throw await missing(by.account, name, 'secret');
      await db.deleteFrom('secrets').where('account_id', '=', by.account.id).where('name', '=', name).execute();
      await record({ action: 'secret.removed', summary: `Removed the secret ${name}`, by, details: { name } });
    },

    /** The text that a placeholder stands for. Each use and each refusal is journalled. */
    async reveal(
      account: Account,
      { form, name, origin, field }: SecretUse,
      { by, browserId }: { by?: Caller; browserId?: string } = {},
    ): Promise<string> {
      const row = await find(account, name);
      const sealed = row?.[COLUMNS[form]];
      if (!sealed) throw await missing(account, name, form);
      const { origins } = toSecret(row);
      const use = `{{${form}:${name}}} on ${shorten(origin, 200)}`;
      const entry = { action: 'secret.used', by, browserId, details: { name, form } };
      if (!origins.includes(origin)) {
        await record({ ...entry, summary: `Refused ${use}`, outcome: 'permission_denied' });
        throw new WheelhouseError('permission_denied', `${use} is not allowed: it is for ${origins.join(', ')}.`, {
          next: 'Check that this is the right site. Only a person can add an origin, under Secrets in the dashboard.',
          details: { origins },
        });
      }
      // Sites ask for a one-time code in plain fields, and it is worth nothing a minute later.
      if (form === 'secret' && row.fields === 'password' && field !== 'password') {
        await record({ ...entry, summary: `Refused ${use}: not a password field`, outcome: 'permission_denied' });
        throw new WheelhouseError('permission_denied', `{{secret:${name}}} may be typed only into a password field.`, {
          next: 'Check that this is the right field. Only a person can allow others, by setting its `fields` to "any" under Secrets in the dashboard.',
          details: { fields: row.fields },
        });
      }
      const value = open(account, name, form, sealed);
      await db
        .updateTable('secrets')
        .set({ last_used_at: Date.now() })
        .where('account_id', '=', account.id)
        .where('name', '=', name)
        .execute();
      await record({ ...entry, summary: `Used ${use}` });
      return form === 'totp' ? currentCode(value) : value;
    },
  };
}
