import { WheelhouseError } from '../../base/errors.ts';
import { untilAborted } from '../../base/waiting.ts';
import { evaluate } from '../../protocol/commands/inspection.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Restorer } from '../actions/restoring.ts';
import type { WorkerHost } from '../call.ts';
import type { PageViews } from '../view/page-view.ts';
import type { Causes } from './causes.ts';
import type { PageStates } from './page-states.ts';
import type { Repeats } from './repeats.ts';
import { urlOf } from './tab.ts';
import { authorizeOn, LOOKING, type OnTab, type TabCall } from './tab-command.ts';

interface HookDeps {
  host: WorkerHost;
  views: PageViews;
  causes: Causes;
  repeats: Repeats;
  restorer: Restorer;
  states: PageStates;
}

/** Adds to every command on a tab what sleeps and reloads need: the page is loaded before, and saved after. */
export function withCallHooks(onTab: OnTab, { host, views, causes, repeats, restorer, states }: HookDeps): OnTab {
  async function loadPage({ tab, call, signal }: TabCall): Promise<void> {
    if (!tab.unloaded && !tab.restoring) return;
    // A caller who may not see the page may not have it requested either.
    await authorizeOn(tab, call, LOOKING);
    await untilAborted(restorer.load(tab), signal);
  }

  /** Answers an action with the page as it is, which the caller has then seen. */
  async function refuse({ tab, call, signal }: TabCall, why: string): Promise<never> {
    await authorizeOn(tab, call, LOOKING);
    const { text } = await untilAborted(views.of(tab.page).changes({ seat: call.seat, signal }), signal);
    throw new WheelhouseError('failed_precondition', `Nothing was done: ${why}`, {
      next: 'This is the page as it is now. Put right what is missing, then repeat the action.',
      details: { error: 'PageChanged', dom_snapshot: text },
    });
  }

  /** Notes each authorized step as the cause of what the tab does next. */
  function recordSteps(on: TabCall, acts: boolean) {
    const { tab, call } = on;
    const steps = causes.beginCall(tab);
    function note(intent: Intent): void {
      const { approved } = call;
      if (intent.incidentalRead || !(acts || approved)) return;
      if (intent.action === 'browser_evaluate') states.noteScript(tab);
      // The intent may be saved, so what was typed stays out.
      steps.noteStep(host.masker.maskData({ ...intent, url: intent.url ?? urlOf(tab), content: undefined }), approved);
    }
    const authorize: TabCall['authorize'] = async (intent) => {
      const answer = await on.authorize(intent);
      note(intent);
      return answer;
    };
    return { note, authorize, end: steps.end };
  }

  return (command, options, run) =>
    onTab(command, options, async (params, on) => {
      const { tab } = on;
      views.beginCall(tab.page);
      const { use, immediate, answersDialog } = options;
      if (options.needsPage?.(params) ?? (use !== 'open' && !immediate && !answersDialog)) {
        await loadPage(on);
        const report = use === 'act' ? restorer.untold(tab) : undefined;
        // A script knows what earlier scripts left in the page, and its reply says that this is gone.
        if (report?.lostState || (report?.lostScript && command.name !== evaluate.name)) {
          await refuse(on, 'the page is not as you left it.');
        }
      }
      const { note, authorize, end } = recordSteps(on, use !== 'read');
      try {
        if (options.intent) note(options.intent(params));
        const work = () => run(params, { ...on, authorize });
        return await (use === 'read' ? work() : repeats.during(tab, authorize, work));
      } finally {
        end();
        if (!immediate) states.saveAfterCall(tab);
      }
    });
}
