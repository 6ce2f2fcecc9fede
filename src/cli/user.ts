import { Argument, type Command, Option } from 'commander';
import { ROLES, type Role } from '../protocol/access.ts';
import { asAdmin, everyItem, timeOf } from './as-admin.ts';
import { addCommand, type CommonOptions, print, table } from './command.ts';

type RoleOptions = CommonOptions & { role: Role; email?: string };

const roleOption = () => new Option('--role <role>', 'what the account may do').choices(ROLES).makeOptionMandatory();

const CHANGES = [
  ['disable', 'Disabled', "end an account's sessions, and stop its tokens until it is enabled"],
  ['enable', 'Enabled', 'let a disabled account and its tokens work again'],
] as const;

async function remove(name: string, options: CommonOptions): Promise<void> {
  const { person, hasBrowsers } = await asAdmin(options, async ({ accounts, browserRecords }, by) => {
    const person = await accounts.people.get(name);
    const hasBrowsers = (await browserRecords.ownedBy(person.id)).length > 0;
    if (!hasBrowsers) await accounts.people.remove(person.id, by);
    return { person, hasBrowsers };
  });
  // Only a hub can end sandboxes and drop their profiles.
  if (hasBrowsers) {
    const [{ withAnyHub }, { removePerson }] = await Promise.all([
      import('./hub-client.ts'),
      import('../protocol/api/people.ts'),
    ]);
    await withAnyHub(options, (hub) => hub.call(removePerson, { params: { id: person.id } }));
  }
  print(options, person, [`Removed ${person.name}.`]);
}

export function addUser(program: Command): void {
  const user = program
    .command('user')
    .description('add, list, change and remove accounts')
    .addHelpText('after', '\nExample:\n  wheelhouse user add ada --role operator');

  addCommand(user, {
    usage: 'add <name>',
    description: 'add an account',
    example: 'user add ada --role operator',
    json: true,
  })
    .addOption(roleOption())
    .option('--email <address>', 'lets the person sign in by email, and through OpenID Connect')
    .option('--display-name <name>', 'what the dashboard calls the person, such as "Ada Lovelace"')
    .action((name: string, options: RoleOptions & { displayName?: string }) =>
      asAdmin(options, async ({ accounts }, by) => {
        const person = await accounts.people.add(
          { name, display_name: options.displayName, role: options.role, email: options.email },
          by,
        );
        print(options, person, [
          `Added ${person.name} as ${person.role}. For a sign-in link: wheelhouse user link ${person.name}`,
        ]);
      }),
    );

  addCommand(user, { usage: 'list', description: 'list accounts', example: 'user list', json: true }).action(
    (options: CommonOptions) =>
      asAdmin(options, async ({ accounts }) => {
        const people = await everyItem(accounts.people.list);
        const rows = people.map(({ name, role, disabled, email, created_at }) => [
          name,
          role,
          disabled ? 'disabled' : 'active',
          email ?? '-',
          timeOf(created_at),
        ]);
        print(options, people, table(['NAME', 'ROLE', 'STATE', 'EMAIL', 'ADDED'], rows));
      }),
  );

  addCommand(user, {
    usage: 'link <name>',
    description: 'print a link that signs an account in, once, within 15 minutes',
    example: 'user link owner',
    json: true,
  }).action((name: string, options: CommonOptions) =>
    asAdmin(options, async ({ accounts }, by) => {
      const link = await accounts.links.create(await accounts.people.get(name), by);
      print(options, link, [link.url]);
    }),
  );

  addCommand(user, {
    usage: 'invite',
    description: 'print a link with which one person makes an account, within 7 days',
    example: 'user invite --role operator --email ada@example.com',
    json: true,
  })
    .addOption(roleOption())
    .option('--email <address>', "becomes the account's email; the hub sends no mail")
    .action((options: RoleOptions) =>
      asAdmin(options, async ({ accounts }, by) => {
        const invitation = await accounts.invitations.create(options, by);
        print(options, invitation, [invitation.url]);
      }),
    );

  addCommand(user, {
    usage: 'role <name>',
    description: "change an account's role",
    example: 'user role ada admin',
    json: true,
  })
    .addArgument(new Argument('<role>', 'what the account may do').choices(ROLES))
    .action((name: string, role: Role, options: CommonOptions) =>
      asAdmin(options, async ({ accounts }, by) => {
        const person = await accounts.people.setRole(name, role, by);
        print(options, person, [`${person.name} has the ${person.role} role.`]);
      }),
    );

  for (const [change, done, description] of CHANGES) {
    addCommand(user, { usage: `${change} <name>`, description, example: `user ${change} ada`, json: true }).action(
      (name: string, options: CommonOptions) =>
        asAdmin(options, async ({ accounts }, by) => {
          const person = await accounts.people[change](name, by);
          print(options, person, [`${done} ${person.name}.`]);
        }),
    );
  }

  addCommand(user, {
    usage: 'remove <name>',
    description: 'remove an account with its browsers, tokens and secrets',
    example: 'user remove ada',
    json: true,
  }).action(remove);
}
