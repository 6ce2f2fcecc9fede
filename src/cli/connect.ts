import { join } from 'node:path';
import { Argument, type Command } from 'commander';
import { PACKAGE_ROOT } from '../base/installation.ts';
import { CLIENTS, type Client, clientSnippet } from '../protocol/client-snippets.ts';
import { addCommand, type CommonOptions, print } from './command.ts';

interface ConnectOptions extends CommonOptions {
  user?: string;
  token?: string;
}

/**
 * This installation by full paths, since a desktop app does not have the shell's PATH. There is none if the client
 * cannot see these files: the hub is reached from other machines, or runs in a container or under WSL.
 */
function ownCommand(publicUrl: string): string[] | undefined {
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(publicUrl).hostname);
  const { container, WSL_DISTRO_NAME } = process.env;
  return isLocal && !container && !WSL_DISTRO_NAME
    ? [process.execPath, join(PACKAGE_ROOT, 'bin/wheelhouse.js')]
    : undefined;
}

export function addConnect(program: Command): void {
  addCommand(program, {
    usage: 'connect',
    description: 'print the set-up for an MCP client, with a new token in it',
    example: 'connect claude-code',
    json: true,
  })
    .addArgument(new Argument('<client>', 'the MCP client').choices(CLIENTS))
    .option('--user <name>', 'whose token it is (default: owner)')
    .option('--token <token>', 'put this token in, and make none')
    .action(async (client: Client, options: ConnectOptions) => {
      const { withDataFolder } = await import('./data-folder.ts');
      await withDataFolder(options, async ({ accounts, publicUrl: url }) => {
        const { account } = await accounts.localCaller(options.user);
        const { id, token } = options.token
          ? { id: null, token: options.token }
          : await accounts.tokens.create({ account, name: client }, await accounts.localCaller());
        const snippet = clientSnippet(client, { url, token, command: ownCommand(url) });

        // Only the snippet goes to stdout, so that it can be piped.
        if (!options.json) console.error(`${snippet.instruction}\n`);
        print(options, { ...snippet, url, token, token_id: id }, snippet.text.split('\n'));
        if (id && !options.json) {
          console.error(`\nIt holds a new token of ${account.name}'s. To take it back: wheelhouse token revoke ${id}`);
        }
      });
    });
}
