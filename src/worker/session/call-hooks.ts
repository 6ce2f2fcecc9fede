import { WheelhouseError } from '../../base/errors.ts';
import { untilAborted } from '../../base/waiting.ts';
import { reportChanges, waitFor } from '../../protocol/commands/actions.ts';
import { evaluate, findElements, pageSource, screenshot } from '../../protocol/commands/inspection.ts';
import { findInPage, readPage, takeSnapshot } from '../../protocol/commands/view.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Restorer } from '../actions/page-restore.ts';
import { awaitPictures, REPLY_MS } from '../actions/settle.ts';
import type { WorkerHost } from '../call.ts';
import { underReadRules } from '../guard/read-rules.ts';
import type { Changes, PageViews } from '../view/page-view.ts';
import type { Causes } from './causes.ts';
import { watchFreshRefs } from './fresh-refs.ts';
import type { PageStates } from './page-states.ts';
import type { Repeats } from './repeats.ts';
import { urlOf } from './tab.ts';
import { authorizeOn, type OnTab, READ_INTENT, type TabCall } from './tab-command.ts';
import type { Tabs } from './tabs.ts';

interface HookDeps {
  host: WorkerHost;
  tabs: Tabs;
  views: PageViews;
  causes: Causes;
  repeats: Repeats;
  restorer: Restorer;
  states: PageStates;
}

/** The commands that show a caller its tab's current page. */
const PAGE_READS = [takeSnapshot, findInPage, readPage, screenshot, findElements, pageSource, reportChanges, waitFor];

const notDone = (why: string, next: string, { text }: Changes) =>
  new WheelhouseError('failed_precondition', `Nothing was done: ${why}`, {
    next,
    details: { error: 'PageChanged', dom_snapshot: text },
  });

/** Wraps every command on a tab: its page is loaded and checked before, its steps are noted, and the page is saved after. */
export function withCallHooks(onTab: OnTab, deps: HookDeps): OnTab {
  const { host, tabs, views, causes, repeats, restorer, states } = deps;
  const aimsAtFreshRefs = watchFreshRefs(host, tabs);

  async function loadPage({ tab, call, signal }: TabCall): Promise<void> {
    if (!tab.unloaded && !tab.restoring) return;
    // A caller who may not see the page may not have it requested either.
    await authorizeOn(tab, call, READ_INTENT);
    await untilAborted(restorer.load(tab), signal);
  }

  /** What has changed since the caller last saw the page. It has then seen it. */
  async function look({ tab, call, signal }: TabCall): Promise<Changes> {
    await authorizeOn(tab, call, READ_INTENT);
    const changes = await untilAborted(views.of(tab.page).changes({ seat: call.seat, signal }), signal);
    tab.seenBy.add(call.seat);
    return changes;
  }

  /**
   * An action is meant for the page that its caller last saw. If the page has changed, refuse and show the new page.
   */
  async function requireKnownPage(on: TabCall, params: unknown, isScript: boolean): Promise<void> {
    const { tab, call } = on;
    const report = restorer.untold(tab);
    // A script knows what earlier scripts left in the page, and its reply says that this is gone.
    if (report?.lostState || (report?.lostScript && !isScript)) {
      throw notDone(
        'the page is not as you left it.',
        'Put right what is missing, then repeat the action.',
        await look(on),
      );
    }
    if ((tab.lastActor ?? call.seat) === call.seat || tab.seenBy.has(call.seat) || aimsAtFreshRefs(tab, params)) return;
    const changes = await look(on);
    if (changes.kind === 'none') return;
    const next =
      'Repeat the action if it is still meant for this page. For a tab of your own, use browser_tabs (action "new").';
    throw notDone(`another client has worked in tab ${tab.id} since you last saw it.`, next, changes);
  }

  /** Notes each authorized step as the cause of what the tab does next. */
  function recordSteps(on: TabCall, acts: boolean) {
    const { tab, call } = on;
    const steps = causes.beginCall(tab);
    function note(intent: Intent): void {
      const { approved } = call;
      if (intent.incidentalRead || !(acts || approved)) return;
      tab.lastActor = call.seat;
      tab.seenBy.clear();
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

  const onTabUnderRules: OnTab = (command, options, run) =>
    onTab(command, options, (params, on) => {
      if (!host.policy.restrictsCalls) return run(params, on);
      const intent = options.use === 'read' ? options.intent?.(params) : undefined;
      const ownRead = intent?.incidentalRead ? undefined : intent;
      return underReadRules(on, ownRead, () => run(params, on));
    });

  return (command, options, run) =>
    onTabUnderRules(command, options, async (params, on) => {
      const { tab } = on;
      views.beginCall(tab.page);
      const { use, immediate, answersDialog } = options;
      const needsPage = options.needsPage?.(params) ?? (use !== 'open' && !immediate && !answersDialog);
      if (needsPage) await loadPage(on);
      if (needsPage && !options.ignoresPictures) await awaitPictures(tab, on.call.deadline - REPLY_MS, on.signal);
      restorer.remind(tab, on.call.seat, use !== 'open');
      if (use === 'act' && !immediate && !answersDialog)
        await requireKnownPage(on, params, command.name === evaluate.name);
      const { note, authorize, end } = recordSteps(on, use !== 'read');
      const endAction = use === 'act' && !immediate ? states.beginAction(tab) : undefined;
      try {
        if (options.intent) note(options.intent(params));
        const work = () => run(params, { ...on, authorize });
        const result = await (use === 'read' ? work() : repeats.during(tab, authorize, work));
        if (PAGE_READS.some(({ name }) => name === command.name)) tab.seenBy.add(on.call.seat);
        return result;
      } finally {
        end();
        endAction?.();
        if (!immediate) states.saveAfterCall(tab);
      }
    });
}
