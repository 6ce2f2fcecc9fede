import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import * as api from '../../protocol/api/routines.ts';
import { buildRoutine } from '../../routines/build-routine.ts';
import { describeStep } from '../../routines/describe-step.ts';
import { exportTest } from '../../routines/playwright/export.ts';
import type { RecentStep } from '../../routines/recent-steps.ts';
import { fromYaml, toYaml } from '../../routines/routine-yaml.ts';
import { viewRow, viewRun } from '../../routines/run-views.ts';
import type { SavedRoutine } from '../../routines/saved-routines.ts';
import { asValues } from '../../routines/values.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import type { Services } from '../../tools/services.ts';
import { DONE, type Route, route } from '../route.ts';

function summaryOf({
  id,
  name,
  routine,
  revision,
  browser_id,
  created_at,
  updated_at,
}: SavedRoutine): api.RoutineSummary {
  const { description = null, params, steps } = routine;
  return { id, name, description, params, step_count: steps.length, revision, browser_id, created_at, updated_at };
}

function viewOf(saved: SavedRoutine): api.RoutineView {
  const { routine } = saved;
  return { ...summaryOf(saved), routine, sentences: routine.steps.map(describeStep), yaml: toYaml(routine) };
}

function viewStep({ id, at, entry_id, actor_kind, actor_name, step }: RecentStep): api.RecentStepView {
  const { action, value, locator, password } = step;
  const entered = password || action === 'evaluate' || action === 'press' ? [] : [value ?? []].flat();
  const values = [...new Set([...entered, ...(locator?.row ?? [])])].filter((text) => text.trim());
  return {
    id,
    at,
    entry_id,
    actor_kind,
    actor_name,
    sentence: describeStep(step),
    navigates: action === 'navigate',
    values,
  };
}

export function routineRoutes({ routines, browsers, journal, files }: Services, { invoke }: Invoker): Route[] {
  const { saved, recent, runs, records } = routines;
  const runView = async (caller: Caller, id: string) => viewRun(await runs.get(caller, id), records);

  const note = (caller: Caller, event: 'saved' | 'deleted', name: string) =>
    journal.record({
      kind: 'account',
      action: `routine.${event}`,
      summary: `${event === 'saved' ? 'Saved' : 'Deleted'} the routine ${name}`,
      caller,
    });

  /** Through the tool, so that policy and the journal see a run however it is started. */
  async function viaTool(caller: Caller, args: object, { req }: { req: { raw: Request } }) {
    const ended = await invoke({
      caller,
      name: 'browser_routine',
      args: { ...args, wait: false },
      signal: req.raw.signal,
    });
    if ('error' in ended) throw ended.error;
    return runView(caller, String('data' in ended.result && ended.result.data?.run_id));
  }

  async function stepsIn(caller: Caller, idOrName: string) {
    const { id } = await browsers.existing(caller, idOrName, 'control');
    return { browserId: id, steps: await recent.ofBrowser(id) };
  }

  return [
    route(api.listRoutines, async ({ caller, query }) => {
      const { items, next_cursor } = await saved.list(caller.account.id, query);
      return { items: items.map(summaryOf), next_cursor };
    }),
    route(api.getRoutine, async ({ caller, params }) => viewOf(await saved.get(caller.account.id, params.name))),
    route(api.exportPlaywrightTest, async ({ caller, params }) => {
      const { routine, browser_id } = await saved.get(caller.account.id, params.name);
      return { source: await exportTest(routine, browser_id, caller, files) };
    }),
    route(api.putRoutine, async ({ caller, params, body: { yaml, revision } }) => {
      const routine = await saved.put(caller, fromYaml(yaml, params.name), { revision });
      await note(caller, 'saved', routine.name);
      return viewOf(routine);
    }),
    route(api.deleteRoutine, async ({ caller, params }) => {
      await saved.remove(caller, params.name);
      await note(caller, 'deleted', params.name);
      return DONE;
    }),

    route(api.listRecentSteps, async ({ caller, params }) => ({
      items: (await stepsIn(caller, params.id)).steps.map(viewStep),
    })),
    route(api.saveRoutine, async ({ caller, body: { name, description, browser_id, step_ids, params, replace } }) => {
      const { browserId, steps } = await stepsIn(caller, browser_id);
      const done = steps.filter(({ id }) => step_ids.includes(id));
      if (done.length < new Set(step_ids).size) {
        throw new WheelhouseError('failed_precondition', 'Some of those steps are no longer kept.', {
          next: "Choose from the browser's recent steps again.",
        });
      }
      const built = buildRoutine({ name, description, done, values: asValues(params) }, recent.digestOf);
      const routine = await saved.put(caller, built, { browserId, revision: replace ? undefined : 0 });
      await note(caller, 'saved', name);
      return viewOf(routine);
    }),

    route(api.startRun, ({ caller, body, http }) => viaTool(caller, { action: 'run', ...body }, http)),
    route(api.resumeRun, ({ caller, params, body, http }) =>
      viaTool(caller, { action: 'resume', run_id: params.id, ...body }, http),
    ),
    route(api.cancelRun, ({ caller, params, http }) => viaTool(caller, { action: 'cancel', run_id: params.id }, http)),
    route(api.getRun, ({ caller, params }) => runView(caller, params.id)),
    route(api.listRuns, async ({ caller, query: { routine, ...page } }) => {
      const { items, next_cursor } = await records.list(
        caller.account.id,
        { routine, browserId: caller.browserId },
        page,
      );
      return { items: await Promise.all(items.map((run) => viewRun(run, records))), next_cursor };
    }),
    route(api.listRunRows, async ({ caller, params, query: { status, ...page } }) => {
      const { items, next_cursor } = await records.rows((await runs.get(caller, params.id)).id, page, status);
      return { items: items.map(viewRow), next_cursor };
    }),
    route(api.judgeRow, async ({ caller, params, body }) => {
      const run = await runs.get(caller, params.id);
      await runs.judge(caller, run, /^\d{1,6}$/.test(params.number) ? Number(params.number) : 0, body.status);
      return runView(caller, run.id);
    }),
  ];
}
