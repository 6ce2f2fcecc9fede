import { Command, CommanderError } from 'commander';
import { messageOf, WheelhouseError } from '../base/errors.ts';
import { VERSION } from '../base/installation.ts';
import { printable } from '../base/text.ts';
import { addAudit } from './audit.ts';
import { addBackup } from './backup.ts';
import { addBrowser } from './browser.ts';
import { addConnect } from './connect.ts';
import { addConsoleMcp } from './console-mcp.ts';
import { addDoctor } from './doctor.ts';
import { addOpsAgent } from './ops-agent.ts';
import { addProxyConfig } from './proxy-config.ts';
import { addServe } from './serve.ts';
import { addStdio } from './stdio.ts';
import { addToken } from './token.ts';
import { addUser } from './user.ts';
import { addVnc } from './vnc.ts';

// Each file here imports what its action needs inside that action, so that no command pays for another's packages.
const COMMANDS: ((program: Command) => void)[] = [
  addServe,
  addStdio,
  addUser,
  addToken,
  addBrowser,
  addVnc,
  addDoctor,
  addConnect,
  addProxyConfig,
  addAudit,
  addBackup,
  addOpsAgent,
  addConsoleMcp,
];

const program = new Command('wheelhouse')
  .description('Real, isolated browsers for AI agents over MCP, with a person able to watch and take the wheel')
  .version(VERSION)
  .showHelpAfterError('Add --help to see how this command is used.')
  .exitOverride();
for (const register of COMMANDS) register(program);

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const known = error instanceof WheelhouseError ? error : undefined;
  const lines = [...messageOf(error).split('\n'), ...(known?.next?.split('\n') ?? [])];
  console.error(lines.map(printable).join('\n'));
  return known?.code === 'invalid_argument' ? 2 : 1;
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
