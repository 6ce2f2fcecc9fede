import type { Command } from 'commander';
import { printable } from '../base/text.ts';
import { addCommand } from './command.ts';

const VARIABLES = `
It reads no settings file, only these variables:
  EXECUTION_MODE    docker (the default) or local
  CONTAINER_NAME    required for docker
  PATH_CONSOLE      required for local, and may be "php bin/console"; for docker, /www/bin/console unless set
  ALLOWED_COMMANDS  names or globs with commas between them; every command unless set
  LIST_COMMAND      prints the console's commands; list --format=json unless set
  COMMAND_TIMEOUT   40s unless set
  MAX_OUTPUT        24KB unless set
  FAIL_ON_STDERR    true unless set`;

export function addConsoleMcp(program: Command): void {
  addCommand(program, {
    usage: 'console-mcp',
    description: "serve only an application's console over stdio, with no hub",
    example: 'console-mcp    # with CONTAINER_NAME=web in the environment',
  })
    .addHelpText('after', VARIABLES)
    .action(async () => {
      const { standaloneSettings } = await import('../ops/console/standalone-settings.ts');
      const settings = standaloneSettings(process.env);
      const [{ serveStdio }, { createConsoleServer }, { createConsole }] = await Promise.all([
        import('@modelcontextprotocol/server/stdio'),
        import('../mcp/console-server.ts'),
        import('../ops/console/console.ts'),
      ]);
      const { newServer, killCommands } = createConsoleServer(createConsole(settings), console.error);
      const stopped = new Promise((resolve) => {
        for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
        process.stdin.once('end', resolve);
      });
      const stdio = serveStdio(newServer, {
        onerror: (error) => console.error(`[MCP Error] ${printable(error.message)}`),
      });
      console.error(`Serving ${settings.path_console} (${settings.mode}) over stdio`);
      await stopped;
      await killCommands();
      await stdio.close();
      process.stdin.destroy();
    });
}
