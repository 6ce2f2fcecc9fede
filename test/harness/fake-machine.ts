import { vi } from 'vitest';
import { toolsSection } from '../../src/config/sections/ops.ts';
import { createConsole } from '../../src/ops/console/console.ts';
import { openMachine } from '../../src/ops/machine.ts';
import { toUnit } from '../../src/ops/services/service-manager.ts';

export function fakeUnit(id, overrides = {}) {
  return {
    ...toUnit({ Id: id, Names: id, LoadState: 'loaded', ActiveState: 'active', SubState: 'running' }),
    ...overrides,
  };
}

export function fakeProcess(pid, overrides = {}) {
  return {
    pid,
    ppid: 1,
    uid: 33,
    user: 'www-data',
    name: 'php',
    argv: ['php', 'worker.php'],
    state: 'sleeping',
    threads: 1,
    cpuTimes: { total_seconds: 1 },
    cpuPercent: 0,
    memoryBytes: 4096,
    startTime: 1000,
    ...overrides,
  };
}

/** A machine made of lists, on which the rules for pid 1 and sshd can be tried without touching either. */
export function fakeMachine(tools, { units = [], processes = [] } = {}) {
  const runConsole = vi.fn(async (_argv, _onOutput, _signal) => 0);
  const adapters = {
    systemd: {
      names: async () => units.flatMap((unit) => unit.names),
      show: vi.fn(async (names) =>
        names.map((name) => ({
          ...(units.find((unit) => unit.names.includes(name)) ?? fakeUnit(name, { loadState: 'not-found' })),
        })),
      ),
      runJob: vi.fn(async () => true),
      setEnabled: vi.fn(async () => {}),
    },
    readLog: async () => ({ log_lines: [], last_failure: null }),
    processSource: {
      all: async () => processes,
      one: async (pid) => processes.find((facts) => facts.pid === pid),
      openFiles: async () => null,
    },
    createConsole: (settings) => createConsole(settings, runConsole),
    kill: vi.fn(),
  };
  return { machine: openMachine(toolsSection.parse(tools), adapters), runConsole, ...adapters };
}
