import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { fence, quote } from '../../base/untrusted.ts';
import { MAX_ROUTINE_STEPS, valuesSchema } from '../../protocol/routine.ts';
import { fromYaml, MAX_YAML_BYTES, toYaml } from '../../routines/routine-yaml.ts';
import { asValues } from '../../routines/values.ts';
import { needed } from '../arguments.ts';
import { TAB_ARGUMENTS, unlisted } from '../page-arguments.ts';
import { defineTool, type ToolResult } from '../tool.ts';
import { RUN_SERVICES, type RunContext, runReply, untilRest } from './run-reply.ts';
import { listSteps, paramsOf, saveSteps } from './save.ts';
import { startRun } from './start-run.ts';
import { exportRoutine, importRoutine } from './transfer.ts';

const SENTENCES = {
  steps: 'List recent steps',
  save: 'Save a routine',
  run: 'Run a routine',
  status: 'Look at a run',
  resume: 'Resume a run',
  cancel: 'Cancel a run',
  list: 'List the routines',
  get: 'Show a routine',
  delete: 'Delete a routine',
  export: 'Export a routine',
  import: 'Import a routine',
};
type Action = keyof typeof SENTENCES;

/** Long enough that asking again and again is cheap, and short enough to show progress. */
const STATUS_WAIT_MS = 10_000;

const READS: Action[] = ['steps', 'status', 'list', 'get'];

const input = {
  action: z.enum(Object.keys(SENTENCES) as [Action, ...Action[]]),
  name: z.string().min(1).max(100).optional(),
  steps: z.array(z.number().int()).min(1).max(MAX_ROUTINE_STEPS).optional(),
  params: z.record(z.string(), z.unknown()).optional(),
  rows: z.string().min(1).max(1000).optional(),
  run_id: z.string().min(1).max(100).optional(),
  filename: z.string().min(1).max(1000).optional(),
  keep: z.boolean().optional(),
  from: z.number().int().min(1).optional(),
  skip: unlisted(z.boolean().optional()),
  description: unlisted(z.string().max(1000).optional()),
  encoding: unlisted(z.string().max(40).optional()),
  // For the API, whose runs pass the pipeline through this tool.
  wait: unlisted(z.boolean().optional()),
  yaml: unlisted(z.string().max(MAX_YAML_BYTES).optional()),
  rows_base64: unlisted(z.base64().optional()),
  ...TAB_ARGUMENTS,
};
type Args = z.output<z.ZodObject<typeof input>>;

function valuesIn({ params }: Args) {
  const given = Object.entries(params ?? {}).filter(([, value]) => value !== null);
  const { data } = valuesSchema.safeParse(Object.fromEntries(given));
  if (data) return asValues(data);
  throw new WheelhouseError('invalid_argument', 'Each value in `params` must be text, of at most 100,000 characters.', {
    next: 'Give them as in {"subject": "Printer jam"}.',
  });
}

async function listRoutines({ caller, services }: RunContext): Promise<ToolResult> {
  const all = (await services.routines.saved.all(caller.account.id)).map(({ routine }) => routine);
  const lines = all.map((routine) => {
    const about = routine.description ? ` ${quote(routine.description)}` : '';
    return `${routine.name}: ${counted(routine.steps.length, 'step')}, ${paramsOf(routine)}.${about}`;
  });
  const routines = all.map(({ name, description, params }) => ({ name, description, params }));
  return { text: lines.join('\n') || 'There are no routines yet. Do a task, then save it.', data: { routines } };
}

async function onRun(args: Args, context: RunContext): Promise<ToolResult> {
  const { action, from, keep, skip, wait = true } = args;
  const { caller, services } = context;
  const { runs } = services.routines;
  const run = await runs.get(caller, needed(args.run_id, 'run_id', action));
  context.note({ run_id: run.id });
  if (action === 'cancel') await runs.cancel(caller, run);
  if (action === 'resume') {
    await context.browser(run.browser_id);
    context.leaveBrowser();
    await runs.resume(caller, run, { from, keep, skip, passwords: valuesIn(args) });
  }
  if (!wait && action !== 'status') return { text: `Done. run_id: ${run.id}`, data: { run_id: run.id } };
  const now = wait ? await untilRest(run, context, action === 'status' ? STATUS_WAIT_MS : undefined) : run;
  const repaired = JSON.stringify(now.definition) !== JSON.stringify(run.definition);
  return runReply(now, context, repaired ? ['The repair is saved in the routine.'] : []);
}

async function onRoutine(args: Args, context: RunContext): Promise<ToolResult> {
  const { action, rows, rows_base64: base64, encoding, wait, yaml } = args;
  const { saved } = context.services.routines;
  const accountId = context.caller.account.id;
  const routine =
    action === 'run' && yaml !== undefined
      ? fromYaml(yaml, args.name)
      : (await saved.get(accountId, needed(args.name, 'name', action))).routine;
  if (action === 'get') return { text: fence(toYaml(routine)), data: { routine } };
  if (action === 'export') return exportRoutine(routine, args.filename ?? `${routine.name}.yaml`, context);
  if (action === 'delete') {
    await saved.remove(context.caller, routine.name);
    return { text: `Deleted ${routine.name}.` };
  }
  if (args.tab_id !== undefined) {
    await context.invoke('browser_tabs', {
      action: 'select',
      browser_id: args.browser_id,
      tab_id: args.tab_id,
      snapshot: false,
    });
  }
  return startRun(routine, { params: valuesIn(args), rows, base64, encoding, wait }, context);
}

export const browserRoutine = defineTool({
  name: 'browser_routine',
  description:
    'Repeat a task in one call. save keeps your steps since the last navigate (or `steps`), with `params` as {name: value used}. run takes new `params`, or `rows`: a stored CSV or JSON.',
  input,
  access: {
    effect: 'act',
    effectOf: ({ action }) => (READS.includes(action) ? 'read' : 'act'),
    services: RUN_SERVICES,
  },
  policy: {
    checks: 'arguments',
    intent: ({ action, name }) => ({
      sentence: SENTENCES[action] + (name ? `: ${shorten(name, 100)}` : ''),
      // So a rule on the routine's own tool holds here too.
      ...(action === 'run' && name && { action: `routine_${name}` }),
    }),
    passive: true,
  },
  audit: { arguments: ['action', 'name', 'steps', 'rows', 'run_id', 'filename', 'keep', 'from', 'skip'] },
  async run(args, context) {
    const { action, name, description, steps: numbers } = args;
    switch (action) {
      case 'steps':
        return listSteps(context);
      case 'save':
        return saveSteps({ name: needed(name, 'name', action), description, numbers, values: valuesIn(args) }, context);
      case 'list':
        return listRoutines(context);
      case 'import':
        return importRoutine(needed(args.filename, 'filename', action), name, context);
      case 'status':
      case 'resume':
      case 'cancel':
        return onRun(args, context);
      default:
        return onRoutine(args, context);
    }
  },
});
