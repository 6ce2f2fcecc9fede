import { z } from 'zod';
import { MAX_VALUE_CHARACTERS, type Routine } from '../../protocol/routine.ts';
import { noSuchRun } from '../../routines/runs.ts';
import { asValues } from '../../routines/values.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool, defineToolset, type Tool } from '../tool.ts';
import { RUN_SERVICES, runReply, untilRest } from './run-reply.ts';
import { startRun } from './start-run.ts';

const PREFIX = 'routine_';

const valueSchema = z.preprocess(
  (value) => (typeof value === 'boolean' || typeof value === 'number' ? String(value) : value),
  z.string().max(MAX_VALUE_CHARACTERS),
);

function argumentFor({ description, default: saved, password }: Routine['params'][string]) {
  const about = [
    description,
    password && 'A password',
    saved !== undefined && `Default: ${JSON.stringify(saved.slice(0, 80))}`,
  ];
  const schema = saved === undefined ? valueSchema : valueSchema.optional();
  return schema.describe(about.filter(Boolean).join('. ') || 'Text');
}

function toolFor(routine: Routine): Tool {
  const { name, description, params } = routine;
  return defineTool({
    name: PREFIX + name,
    description: description ?? `Run the saved browser task ${name}, and return what it read.`,
    input: {
      ...Object.fromEntries(Object.entries(params).map(([param, about]) => [param, argumentFor(about)])),
      run_id: z.string().min(1).max(100).optional().describe('Start nothing, and wait for this run instead'),
      browser_id: TAB_ARGUMENTS.browser_id,
    },
    access: { effect: 'act', services: RUN_SERVICES },
    policy: {
      checks: 'arguments',
      intent: ({ run_id }) => ({
        sentence: run_id ? 'Look at a run' : `Run a routine: ${name}`,
        action: 'browser_routine',
      }),
      passive: true,
    },
    audit: { arguments: ['run_id'] },
    async run({ run_id, browser_id: _, ...given }, context) {
      if (run_id === undefined) return startRun(routine, { params: asValues(given) }, context);
      const run = await context.services.routines.runs.get(context.caller, run_id);
      if (run.credential_id !== context.caller.credential.id) throw noSuchRun(run_id);
      return runReply(await untilRest(run, context), context);
    },
  });
}

export const routines = defineToolset({
  name: 'routines',
  description: "Run the account's saved routines, each as a tool",
  grantedByDefault: true,
  tools: [],
  accountTools: {
    prefix: PREFIX,
    async list({ routines: { saved } }, accountId) {
      return (await saved.all(accountId)).map(({ routine }) => toolFor(routine));
    },
    async find({ routines: { saved } }, accountId, name) {
      const found = await saved.find(accountId, name.slice(PREFIX.length));
      return found && toolFor(found.routine);
    },
  },
});
