import { WheelhouseError } from '../base/errors.ts';
import type { ToolsSettings } from '../config/sections/ops.ts';
import { type AppConsole, createConsole } from './console/console.ts';
import { createProcessSource } from './processes/machine-source.ts';
import { createProcesses } from './processes/processes.ts';
import { runProgram } from './run-program.ts';
import { createSystemd } from './services/systemd.ts';
import { createUnitLog } from './services/unit-log.ts';
import { createUnits } from './services/units.ts';

export type Machine = ReturnType<typeof openMachine>;

/** What touches the real machine. Tests of the rules put fakes here. */
function realAdapters({ service }: ToolsSettings) {
  return {
    systemd: createSystemd(service.manager),
    readLog: createUnitLog(service, runProgram),
    processSource: createProcessSource(),
    createConsole,
    kill: (pid: number, signal: string): unknown => process.kill(pid, signal),
  };
}

/** The units, processes and consoles that these allowlists permit. Creating it does no I/O. */
export function openMachine(settings: ToolsSettings, adapters = realAdapters(settings)) {
  const consoles = new Map(
    Object.entries(settings.console).map(([name, each]) => [name, adapters.createConsole(each)]),
  );

  return {
    adapters,
    units: createUnits(settings.service, adapters.systemd, adapters.readLog),
    processes: createProcesses(settings.process, adapters.processSource),
    consoleNames: [...consoles.keys()],

    console(name: string): AppConsole {
      const found = consoles.get(name);
      if (found) return found;
      throw new WheelhouseError('not_found', `There is no console named ${name}.`, {
        next: `Consoles (tools.console): ${[...consoles.keys()].join(', ') || 'none'}.`,
        details: { console: name },
      });
    },
  };
}
