import type { Command } from 'commander';
import { addAudit } from './audit.ts';
import { addBackup } from './backup.ts';
import { addBrowser } from './browser.ts';
import { addCdp } from './cdp.ts';
import { addConnect } from './connect.ts';
import { addConsoleMcp } from './console-mcp.ts';
import { addDoctor } from './doctor.ts';
import { addExpose } from './expose.ts';
import { addFiles } from './files.ts';
import { addOpsAgent } from './ops-agent.ts';
import { runProgram } from './program.ts';
import { addProxyConfig } from './proxy-config.ts';
import { addRoutine } from './routine.ts';
import { addServe } from './serve.ts';
import { addToolCommands } from './shell/help.ts';
import { addSkill } from './skill.ts';
import { addStdio } from './stdio.ts';
import { addToken } from './token.ts';
import { addUser } from './user.ts';
import { addVnc } from './vnc.ts';

// Each file here imports what its action needs inside that action, so that no command pays for another's packages.
const COMMANDS: ((program: Command) => void)[] = [
  addServe,
  addStdio,
  addToolCommands,
  addFiles,
  addSkill,
  addExpose,
  addUser,
  addToken,
  addBrowser,
  addRoutine,
  addVnc,
  addCdp,
  addDoctor,
  addConnect,
  addProxyConfig,
  addAudit,
  addBackup,
  addOpsAgent,
  addConsoleMcp,
];

await runProgram(COMMANDS);
