import { z } from 'zod';
import { printable } from '../../base/text.ts';
import { readHealth } from '../../ops/services/health.ts';
import type { Unit } from '../../ops/services/service-manager.ts';
import { fullUnitName } from '../../ops/services/unit-rules.ts';
import type { Intent } from '../../protocol/intent.ts';
import { UNIT_ACTIONS, type UnitAction } from '../../protocol/ops-link.ts';
import type { UnitChange } from '../../protocol/ops-replies.ts';
import { defineTool, type ToolContext, type ToolResult } from '../tool.ts';
import { admitChange, CHANGE_SERVICES, reasonSchema } from './change.ts';
import { fitReply } from './fit-reply.ts';

const unitName = z.string().min(1).max(255).describe('Such as nginx or nginx.service');

const VERBS = { start: 'Start', stop: 'Stop', restart: 'Restart', reload: 'Reload' };

const subject = ({ unit_name }: { unit_name: string }) => ({ unit_name: fullUnitName(unit_name) });

function intentOn(verb: string, unit: string): Intent {
  const name = fullUnitName(unit);
  return { sentence: `${verb} ${printable(name)}`.slice(0, 1000), target: { name, role: 'unit' } };
}

function changeReply(change: UnitChange): ToolResult {
  if (change.success) return { json: { ...change } };
  const failure = { error_code: 'failed_precondition', details: { unit_name: change.unit_name } };
  return { json: { ...change, ...failure }, failed: true };
}

function verdict(action: UnitAction, unit: Unit, success: boolean): string {
  if (!success) return `${unit.id} failed to ${action}; its log lines may say why.`;
  const idle = action !== 'stop' && unit.state === 'inactive';
  return `${unit.id} is ${unit.state}${idle ? ': it has run to its end, or a condition kept it from starting' : ''}.`;
}

/** The state that a job left behind, once it can be believed. */
async function readBack(before: Unit, action: UnitAction, succeeded: boolean, context: ToolContext<'ops'>) {
  const { units } = context.services.ops.machine;
  const untouched = action === 'start' && before.state === 'active';
  if (!succeeded || untouched || action === 'stop') {
    return { unit: await units.show(before.id, context.signal), success: succeeded };
  }
  const { unit, died } = await units.settle(before.id, context.signal);
  return { unit, success: !died };
}

export const listServices = defineTool({
  name: 'service_list_services',
  description: 'List the allowed systemd units, with their state.',
  input: {
    state: z.string().min(1).max(50).optional().describe('Such as active, inactive, failed or running'),
    pattern: z.string().min(1).max(255).optional().describe('A name or a glob'),
  },
  format: 'json',
  access: { effect: 'read', services: ['ops'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'List services' }) },
  audit: { arguments: ['state', 'pattern'] },
  async run(filter, context) {
    const all = await context.services.ops.machine.units.list(filter, context.signal);
    const services = fitReply(all, context);
    const note = services.length < all.length ? 'The list is cut; narrow it with pattern or state.' : undefined;
    return { json: { success: true, services, total_count: all.length, note } };
  },
});

export const getServiceStatus = defineTool({
  name: 'service_get_status',
  description: "Read a unit's state, pid, last start, last failure and recent log lines.",
  input: { unit_name: unitName },
  format: 'json',
  access: { effect: 'read', services: ['ops'] },
  policy: { checks: 'target', intent: ({ unit_name }) => intentOn('Read the status of', unit_name) },
  audit: { arguments: ['unit_name'], subject },
  async run({ unit_name }, context) {
    const { units } = context.services.ops.machine;
    const unit = await units.resolve(unit_name, context.signal);
    await context.authorize(intentOn('Read the status of', unit.id));
    return { json: { success: true, ...(await units.status(unit, context.signal)) } };
  },
});

export const controlService = defineTool({
  name: 'service_control_service',
  description: 'Start, stop, restart or reload a unit. Waits for the job, and returns the status read back.',
  input: { unit_name: unitName, action: z.enum(UNIT_ACTIONS), reason: reasonSchema },
  format: 'json',
  access: { effect: 'destroy', services: CHANGE_SERVICES },
  policy: { checks: 'target', intent: ({ unit_name, action }) => intentOn(VERBS[action], unit_name) },
  audit: { arguments: ['unit_name', 'action', 'reason'], subject },
  async run({ unit_name, action, reason }, context) {
    const { signal, services } = context;
    const { machine, agent } = services.ops;
    const before = await machine.units.resolve(unit_name, signal, { action });
    const restarts = {
      key: `ops-restart:${before.id}`,
      max: services.settings.tools.service.restarts_per_minute,
      what: `Restarts of ${before.id}`,
      setting: 'tools.service.restarts_per_minute',
    };
    await admitChange(context, {
      tool: 'service_control_service',
      intent: intentOn(VERBS[action], before.id),
      details: { unit_name: before.id, action, reason },
      needsAgent: true,
      limit: action === 'restart' ? restarts : undefined,
    });
    const { succeeded } = await agent.ask('run_job', { unit: unit_name, action }, context);
    const { unit, success } = await readBack(before, action, succeeded, context);
    context.note({ state: unit.state });
    return changeReply({
      success,
      message: verdict(action, unit, success),
      ...(await machine.units.status(unit, signal)),
      health: action === 'restart' ? await readHealth(unit, machine.adapters.processSource, signal) : undefined,
    });
  },
});

export const setServiceEnabled = defineTool({
  name: 'service_set_enabled',
  description: 'Set whether a unit starts at boot. It is not started or stopped now. Returns the status read back.',
  input: { unit_name: unitName, enabled: z.boolean(), reason: reasonSchema },
  format: 'json',
  access: { effect: 'destroy', role: 'admin', services: CHANGE_SERVICES },
  policy: { checks: 'target', intent: ({ unit_name, enabled }) => intentOn(enabled ? 'Enable' : 'Disable', unit_name) },
  audit: { arguments: ['unit_name', 'enabled', 'reason'], subject },
  async run({ unit_name, enabled, reason }, context) {
    const { machine, agent } = context.services.ops;
    const { id } = await machine.units.resolve(unit_name, context.signal);
    await admitChange(context, {
      tool: 'service_set_enabled',
      intent: intentOn(enabled ? 'Enable' : 'Disable', id),
      details: { unit_name: id, enabled, reason },
      needsAgent: true,
    });
    await agent.ask('set_enabled', { unit: unit_name, enabled }, context);
    const status = await machine.units.status(await machine.units.show(id, context.signal), context.signal);
    // systemd reports success for a unit with no [Install] section, and does nothing.
    const success = status.enabled === enabled;
    const message = `${id} is ${success ? '' : 'still '}${status.unit_file_state}.`;
    return changeReply({ success, message, ...status });
  },
});
