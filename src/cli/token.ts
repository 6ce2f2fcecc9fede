import { type Command, InvalidArgumentError } from 'commander';
import type { Account } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import type { BrowserRecords } from '../browsers/records.ts';
import type { Settings } from '../config/settings.ts';
import { duration } from '../config/values.ts';
import { LONGEST_LIFETIME_MS, type Token } from '../protocol/api/tokens.ts';
import { asAdmin, everyItem, timeOf } from './as-admin.ts';
import { addCommand, type CommonOptions, print, table } from './command.ts';

interface CreateOptions extends CommonOptions {
  user?: string;
  name: string;
  browser?: string;
  tools?: string[];
  readOnly?: boolean;
  expires?: number;
}

/** The tools are loaded only when a command names some. */
async function knownToolsets(lists: string[], settings: Settings): Promise<string[]> {
  const [{ createRegistry }, { BUILT_IN_TOOLSETS }, { withPlugins }] = await Promise.all([
    import('../tools/registry.ts'),
    import('../tools/built-in.ts'),
    import('../tools/plugins/load-plugins.ts'),
  ]);
  const names = createRegistry(await withPlugins(BUILT_IN_TOOLSETS, settings)).parseToolsets(lists.join(','));
  if (names.length > 0) return names;
  throw new WheelhouseError('invalid_argument', '--tools names no toolset.', { next: 'Name one, such as core.' });
}

const durationFrom = (leastMs: number) => (text: string) => {
  const ms = duration.safeParse(text).data;
  if (ms !== undefined && ms >= leastMs && ms <= LONGEST_LIFETIME_MS) return ms;
  throw new InvalidArgumentError('Use seconds, or a number with s, m, h or d, such as 30d, up to ten years.');
};

async function findBrowser(records: BrowserRecords, account: Account, idOrName: string): Promise<string> {
  // As on an agent's first call, the default browser is made when it is first named.
  if (idOrName === 'default' && account.role !== 'viewer' && !(await records.byName(account.id, idOrName))) {
    await records.insert({ ownerId: account.id, name: idOrName, persistent: true, options: {} }, false);
  }
  const browser = (await records.byName(account.id, idOrName)) ?? (await records.get(idOrName));
  if (browser?.ownerId === account.id) return browser.id;
  throw new WheelhouseError('not_found', `${account.name} has no browser ${idOrName}.`, {
    next: `Make it first: wheelhouse browser start ${idOrName} --user ${account.name}`,
  });
}

function expiryOf({ expires_at, replaced_by }: Token): string {
  if (expires_at === null) return 'never';
  const note = expires_at <= Date.now() ? ' (expired)' : replaced_by ? ' (rotated)' : '';
  return `${timeOf(expires_at)}${note}`;
}

/** The token alone goes to stdout, so that `$(wheelhouse token create)` works. */
function printIssued(options: CommonOptions, issued: Token & { token: string }, ...notes: string[]): void {
  const about = `Made ${issued.id} for ${issued.account_name}. It is not shown again.`;
  if (!options.json) console.error([about, ...notes].join('\n'));
  print(options, issued, [issued.token]);
}

export function addToken(program: Command): void {
  const token = program
    .command('token')
    .description('make, list, rotate and revoke the tokens that agents connect with')
    .addHelpText('after', '\nExample:\n  wheelhouse token create --user ada');

  addCommand(token, {
    usage: 'create',
    description: 'make a token, which is shown once',
    example: 'token create --user ada --name ci --tools core,pdf --expires 30d',
    json: true,
  })
    .option('--user <name>', 'the account that it acts as (default: owner)')
    .option('--name <name>', 'what lists and the audit log call it', 'agent')
    .option('--browser <name>', 'the only browser that it reaches')
    .option(
      '--tools <sets>',
      'the only toolsets that it may use (default: all but cdp, desktop, ops, expose and plug-ins)',
      (list: string, earlier: string[] = []) => [...earlier, list],
    )
    .option('--read-only', 'let it list and call only what reads')
    .option('--expires <duration>', 'how long it works (default: until revoked)', durationFrom(1))
    .action((options: CreateOptions) =>
      asAdmin(options, async ({ accounts, browserRecords, settings }, by) => {
        const holder = await accounts.localCaller(options.user);
        const browserId =
          options.browser === undefined
            ? undefined
            : await findBrowser(browserRecords, holder.account, options.browser);
        const { name, readOnly, expires: expiresInMs } = options;
        const toolsets = options.tools && (await knownToolsets(options.tools, settings));
        printIssued(
          options,
          await accounts.tokens.create(
            { account: holder.account, name, browserId, toolsets, readOnly, expiresInMs },
            by,
          ),
        );
      }),
    );

  addCommand(token, {
    usage: 'list',
    description: 'list tokens, newest first',
    example: 'token list --user ada',
    json: true,
  })
    .option('--user <name>', "only this account's (default: everyone's)")
    .action((options: CommonOptions & { user?: string }) =>
      asAdmin(options, async ({ accounts }) => {
        const holder = options.user === undefined ? undefined : await accounts.people.get(options.user);
        const tokens = await everyItem((page) => accounts.tokens.list(holder?.id, page));
        const rows = tokens.map((each) => [
          each.id,
          each.name,
          each.account_name,
          `${each.toolsets?.join(',') ?? 'default'}${each.read_only ? ' (read-only)' : ''}`,
          each.browser_id ?? 'any',
          expiryOf(each),
          each.last_used_at === null ? 'never' : timeOf(each.last_used_at),
        ]);
        print(options, tokens, table(['ID', 'NAME', 'USER', 'TOOLS', 'BROWSER', 'EXPIRES', 'LAST USED'], rows));
      }),
    );

  addCommand(token, {
    usage: 'rotate <id>',
    description: 'replace a token with a new one that has the same limits',
    example: 'token rotate tok_k3v9x0q2m7ta --overlap 10m',
    json: true,
  })
    .option('--overlap <duration>', 'how long the old one works on (default: 1h)', durationFrom(0))
    .action((id: string, options: CommonOptions & { overlap?: number }) =>
      asAdmin(options, async ({ accounts }, by) => {
        const issued = await accounts.tokens.rotate(id, by, options.overlap);
        const { expires_at } = await accounts.tokens.get(id, by);
        printIssued(options, issued, `${id} stops working at ${timeOf(expires_at ?? 0)}.`);
      }),
    );

  addCommand(token, {
    usage: 'revoke <id>',
    description: 'revoke a token, which also cuts its open streams and screens',
    example: 'token revoke tok_k3v9x0q2m7ta',
    json: true,
  }).action((id: string, options: CommonOptions) =>
    asAdmin(options, async ({ accounts }, by) => {
      const revoked = await accounts.tokens.revoke(id, by);
      print(options, revoked, [`Revoked ${revoked.id} (${revoked.name}) of ${revoked.account_name}.`]);
    }),
  );
}
