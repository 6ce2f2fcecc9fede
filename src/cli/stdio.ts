import type { Command } from 'commander';
import { addCommand } from './command.ts';
import type { HubOptions } from './hub-client.ts';

export function addStdio(program: Command): void {
  addCommand(program, {
    usage: 'stdio',
    description:
      'MCP over stdio: a bridge to WHEELHOUSE_URL with WHEELHOUSE_TOKEN, or else to the local hub, started if needed',
    example: 'stdio --tools core,pdf',
  })
    .option('--tools <sets>', 'the toolsets to list, such as core,unified (default: core)')
    .option('--user <name>', 'on the local hub, act for this account (default: owner)')
    .action(async (options: HubOptions & { tools?: string }) => {
      const [{ bridgeStdio }, { hubLocator, locateForAgent }] = await Promise.all([
        import('../mcp/stdio-bridge.ts'),
        import('./find-hub.ts'),
      ]);
      await bridgeStdio(hubLocator(options), { tools: options.tools, dataDir: locateForAgent(options).dataDir });
      process.exit(0);
    });
}
