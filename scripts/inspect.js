// Opens the MCP Inspector on `wheelhouse console-mcp`. Arguments go to the Inspector, as in
// `npm run inspect -- --cli --method tools/list`.
import { join } from 'node:path';
import { root, run } from './setup/project.js';
import { installAndBuild } from './setup/set-up.js';

installAndBuild();
const { CONSOLE_VARIABLES, standaloneSettings } = await import('../dist/ops/console/standalone-settings.js');

// Inside the Inspector, a server that cannot start shows only as a failed connection.
try {
  standaloneSettings(process.env);
} catch (error) {
  console.error(`${error.message}\nFor example: CONTAINER_NAME=web npm run inspect`);
  process.exit(2);
}

// The Inspector hands a server only the variables that it is told to.
const variables = [...Object.values(CONSOLE_VARIABLES), 'DOCKER_HOST']
  .filter((name) => process.env[name] !== undefined)
  .flatMap((name) => ['-e', `${name}=${process.env[name]}`]);
const given = process.argv.slice(2);
const mode = ['--web', '--cli', '--tui'].includes(given[0]) ? given.shift() : '--web';
const server = [process.execPath, join(root, 'bin/wheelhouse.js'), 'console-mcp'];
const inspector = ['--yes', '--loglevel=error', '@modelcontextprotocol/inspector@2', mode];
if (!run('npx', [...inspector, ...server, ...variables, ...given], { stdio: 'inherit' })) process.exitCode = 1;
