import type { z } from 'zod';
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import {
  OPERATIONS,
  OPS_LINK_VERSION,
  type Operation,
  type OperationParams,
  type OperationResult,
  type OpsRequest,
} from '../../protocol/ops-link.ts';
import { consoleTimeoutError } from '../console/console.ts';
import type { Machine } from '../machine.ts';
import { processNotFound } from '../processes/process-rules.ts';
import { withTimeLimit } from '../time-limit.ts';

interface Call {
  machine: Machine;
  signal: AbortSignal;
  hubPid: number;
}

type Handlers = { [Name in Operation]: (params: OperationParams<Name>, call: Call) => Promise<OperationResult<Name>> };

/** A local console would run with the agent's privilege. The hub runs those itself. */
function containerConsole(machine: Machine, name: string) {
  const found = machine.console(name);
  if (found.settings.mode === 'docker') return found;
  throw new WheelhouseError(
    'permission_denied',
    `The ops agent runs only consoles in containers, and ${name} is local.`,
    {
      next: "Give the console the same mode in the hub's settings and the agent's.",
      details: { console: name },
    },
  );
}

// Each handler checks the request against the agent's own allowlists, because the hub is not trusted.
const HANDLERS: Handlers = {
  async run_job({ unit, action }, { machine, signal, hubPid }) {
    const { id } = await machine.units.resolve(unit, signal, { action, hubPid });
    return { succeeded: await machine.adapters.systemd.runJob(id, action, signal) };
  },

  async set_enabled({ unit, enabled }, { machine, signal, hubPid }) {
    const { id } = await machine.units.resolve(unit, signal, { hubPid });
    await machine.adapters.systemd.setEnabled(id, enabled, signal);
    return {};
  },

  async send_signal(request, { machine, signal, hubPid }) {
    const { pid } = await machine.processes.resolve(request, signal, hubPid);
    signal.throwIfAborted();
    try {
      machine.adapters.kill(pid, `SIG${request.signal}`);
      return {};
    } catch (cause) {
      if (systemCodeOf(cause) === 'ESRCH') throw processNotFound(pid);
      throw new WheelhouseError('permission_denied', `The system refused the ops agent a signal to ${pid}.`, {
        next: "Run the agent as root with CAP_KILL, or as the process's user.",
        details: { pid },
        cause,
      });
    }
  },

  async check_console({ console, command }, { machine, signal }) {
    await containerConsole(machine, console).check(command, signal);
    return {};
  },

  run_console: async ({ console, command }, { machine, signal }) =>
    containerConsole(machine, console).run(command, signal),

  list_console: async ({ console }, { machine, signal }) => ({
    commands: await containerConsole(machine, console).list(signal),
  }),
};

const isOperation = (name: string): name is Operation => Object.hasOwn(OPERATIONS, name);

function handle<Name extends Operation>(operation: Name, given: unknown, call: Call): Promise<unknown> {
  const schema: z.ZodType = OPERATIONS[operation].params;
  const { success, data } = schema.safeParse(given);
  if (!success) throw new WheelhouseError('invalid_argument', `The ops agent got malformed ${operation} parameters.`);
  return HANDLERS[operation](data as OperationParams<Name>, call);
}

function timeoutError(operation: Operation): WheelhouseError {
  if (operation.endsWith('_console')) return consoleTimeoutError();
  return new WheelhouseError('timeout', "The call's time ran out before the change had ended. It may still go on.", {
    next: 'Read the status in a while; do not repeat the change.',
  });
}

export async function perform(machine: Machine, request: OpsRequest, cancelled: AbortSignal): Promise<unknown> {
  const { operation, version } = request;
  if (version !== OPS_LINK_VERSION) {
    throw new WheelhouseError('unavailable', 'The hub and the ops agent are of different releases.', {
      next: 'Restart the older of the two.',
    });
  }
  if (!isOperation(operation)) throw new WheelhouseError('invalid_argument', 'The ops agent has no such operation.');
  return withTimeLimit(
    cancelled,
    request.timeout_ms,
    () => timeoutError(operation),
    async (signal) => handle(operation, request.params, { machine, signal, hubPid: request.hub_pid }),
  );
}
