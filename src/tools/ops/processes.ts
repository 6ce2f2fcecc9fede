import { z } from 'zod';
import { printable, shorten } from '../../base/text.ts';
import { commandLine } from '../../ops/processes/processes.ts';
import { pidSchema, SIGNALS, signalName } from '../../protocol/ops-link.ts';
import type { ProcessPage } from '../../protocol/ops-replies.ts';
import { defineTool } from '../tool.ts';
import { admitChange, CHANGE_SERVICES, reasonSchema } from './change.ts';
import { fitReply } from './fit-reply.ts';

const SORT_KEYS = { cpu: 'cpu_percent', memory: 'memory_bytes' } as const;

const subject = ({ pid }: { pid: number }) => ({ pid });

export const listProcesses = defineTool({
  name: 'process_list_processes',
  description: 'List the processes of allowed users and names, with their CPU and memory use now.',
  input: {
    name: z.string().min(1).max(255).optional().describe('Exact, or a glob'),
    user: z.string().min(1).max(100).optional(),
    pids: z.array(pidSchema).max(1000).optional(),
    pid_min: z.number().int().min(0).optional(),
    pid_max: z.number().int().min(0).optional(),
    sort: z.enum(['pid', 'cpu', 'memory']).default('pid'),
    limit: z.number().int().min(1).max(1000).default(50),
    offset: z.number().int().min(0).default(0),
  },
  format: 'json',
  access: { effect: 'read', services: ['ops'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'List processes' }) },
  audit: { arguments: ['name', 'user', 'pids', 'pid_min', 'pid_max', 'sort', 'limit', 'offset'] },
  async run({ sort, limit, offset, ...filter }, context) {
    const all = await context.services.ops.machine.processes.list(filter, context.signal);
    if (sort !== 'pid') all.sort((a, b) => b[SORT_KEYS[sort]] - a[SORT_KEYS[sort]]);
    const processes = fitReply(all.slice(offset, offset + limit), context);
    const end = offset + processes.length;
    const page: ProcessPage = { processes, total_count: all.length, next_offset: end < all.length ? end : undefined };
    return { json: { success: true, ...page } };
  },
});

export const getProcessDetails = defineTool({
  name: 'process_get_process_details',
  description: "Read one process's command line, state, threads, CPU times and open files.",
  input: { pid: pidSchema },
  format: 'json',
  access: { effect: 'read', services: ['ops'] },
  policy: { checks: 'target', intent: ({ pid }) => ({ sentence: `Read process ${pid}` }) },
  audit: { arguments: ['pid'], subject },
  async run({ pid }, context) {
    const details = await context.services.ops.machine.processes.details(pid, context.signal);
    await context.authorize({ sentence: `Read process ${pid}`, target: { name: details.name, role: 'process' } });
    return { json: { success: true, ...details } };
  },
});

export const sendSignal = defineTool({
  name: 'process_send_signal',
  description: 'Send a signal to a process, and say whether it ended.',
  input: {
    pid: pidSchema,
    signal: z.preprocess(signalName, z.enum(SIGNALS)).default('TERM').describe('Only TERM unless more are allowed'),
    start_time: z.number().optional().describe('As listed; a later process with the same pid is then not signalled'),
    reason: reasonSchema,
  },
  format: 'json',
  access: { effect: 'destroy', services: CHANGE_SERVICES },
  policy: { checks: 'target', intent: ({ pid, signal }) => ({ sentence: `Send ${signal} to process ${pid}` }) },
  audit: { arguments: ['pid', 'signal', 'start_time', 'reason'], subject },
  async run({ reason, ...request }, context) {
    const { pid, signal } = request;
    const { machine, agent } = context.services.ops;
    const target = await machine.processes.resolve(request, context.signal);
    const { name, user, startTime } = target;
    await admitChange(context, {
      tool: 'process_send_signal',
      intent: {
        sentence: `Send ${signal} to process ${pid} of ${user}: ${shorten(printable(commandLine(target)), 300)}`,
        target: { name, role: 'process', fingerprint: `${pid}@${startTime}` },
      },
      details: { pid, signal, name, user, reason },
      needsAgent: true,
      limit: {
        key: 'ops-signals',
        max: context.services.settings.tools.process.signals_per_minute,
        what: 'Signals',
        setting: 'tools.process.signals_per_minute',
      },
    });
    await agent.ask('send_signal', { pid, signal, start_time: startTime }, context);
    const exited = await machine.processes.ends(target, context.signal);
    const message = `${signal} was sent to ${name} (${pid}), which ${exited ? 'has ended' : 'is still there'}.`;
    return { json: { success: true, message, pid, signal, exited } };
  },
});
