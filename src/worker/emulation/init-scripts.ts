import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import {
  addInitScript,
  type InitScriptView,
  listInitScripts,
  removeInitScripts,
} from '../../protocol/commands/emulation.ts';
import { siteOf } from '../secrets/sites.ts';
import type { Feature } from '../session/feature.ts';
import { profileFile } from '../session/profile-file.ts';
import type { Tab } from '../session/tab.ts';
import { ask, type PageDocument } from '../view/documents.ts';
import { createInstaller, requireFunctionBody } from './init-script-installer.ts';
import { originOf } from './origin.ts';

const MAX_SCRIPTS = 20;
/** A page with a dialog open takes its scripts once that is answered. */
const PAGE_ANSWER_MS = 2000;

const scriptSchema = z.object({
  id: z.number(),
  origin: z.string(),
  source: z.string(),
  /** The rules on calls under which it was authorized. */
  rules: z.string().optional(),
});
type Script = z.infer<typeof scriptSchema>;

const NOTICES = {
  secret: 'a secret has been typed on that site',
  rules: 'the rules have changed since it was added. Add it again',
};

/*
 * An agent's scripts that run before a page's own. They meet the rules of `browser_evaluate`, ahead of time:
 *
 * 1. A script is for one origin, and is authorized as a script with side effects there. It stops when the rules change.
 * 2. Every document of that origin is exposed, so no secret is typed into its tab.
 * 3. Nobody can tell beforehand whether a page will repeat a secret, so no script runs on a site that has been given one.
 * 4. None is put into a page during a private takeover. One that is already there may have been the first to listen, and
 *    so get past the walker's lock on typing. Its tab takes no input at all until it is reloaded.
 */
export const initScripts: Feature = async ({ context, host, router, tabs, views, notices, onTab }) => {
  const { policy, takeover } = host;
  const { secrets } = host.masker;
  const file = profileFile(host, 'init-scripts', z.object({ lastId: z.number(), scripts: z.array(scriptSchema) }));
  let { lastId, scripts } = file.read() ?? { lastId: 0, scripts: [] };
  const scripted = new WeakSet<PageDocument>();
  const blocked = new WeakSet<Tab>();
  const told = new WeakMap<Script, string | undefined>();

  const hasSecret = (origin: string) => secrets.of([siteOf(origin)]).some(({ kind }) => kind !== 'field');

  function whySuspended({ origin, rules }: Script): InitScriptView['suspended'] {
    if (takeover.mode !== 'none' && takeover.wasPrivate) return 'takeover';
    if (hasSecret(origin)) return 'secret';
    return policy.restrictsCalls && (rules === undefined || rules !== policy.callRules) ? 'rules' : undefined;
  }

  const running = () => scripts.filter((script) => !whySuspended(script));
  const installer = createInstaller(router, running);

  function viewOf(script: Script): InitScriptView {
    const { id, origin, source } = script;
    return { id, origin, characters: source.length, suspended: whySuspended(script) };
  }

  function blockInput(tab: Tab): void {
    const documents = views.separation.inTab(tab.page);
    const ignore = takeover.mode === 'private' && documents.some((document) => scripted.has(document));
    if (ignore === blocked.has(tab)) return;
    blocked[ignore ? 'add' : 'delete'](tab);
    tab.cdp.send('Input.setIgnoreInputEvents', { ignore }).catch(() => {});
    const top = documents.find(({ isTop }) => isTop);
    if (top && ignore) ask(top, 'askForReload').catch(() => {});
  }

  /** A script in a new frame can reach the documents of its origin that were there before. */
  function mark(document: PageDocument): void {
    scripted.add(document);
    views.separation.expose([document], 'init script');
  }

  async function update(): Promise<void> {
    for (const script of scripts) {
      const why = whySuspended(script);
      const isNews = why && why !== 'takeover' && why !== told.get(script) && policy.isKnown;
      if (isNews) notices.add(`Init script ${script.id} no longer runs on ${script.origin}: ${NOTICES[why]}.`);
      if (isNews || !why) told.set(script, why);
    }
    const origins = new Set(running().map(({ origin }) => origin));
    for (const document of views.documents()) if (origins.has(document.origin)) mark(document);
    await Promise.race([installer.updateAll(), pause(PAGE_ANSWER_MS)]);
  }

  async function keep(kept: Script[]): Promise<void> {
    scripts = kept;
    file.write({ lastId, scripts });
    await update();
  }

  views.onDocument((document) => {
    const tab = tabs.of(document.page);
    if (installer.mayHaveRun(tab?.loading.mainFrameId, document.origin)) mark(document);
    if (tab) blockInput(tab);
  });
  // The frames of the page that was left are reported gone only after the new page has arrived.
  tabs.onOpened((tab) => tab.cdp.on('Page.domContentEventFired', () => blockInput(tab)));

  const updateIfAny = () => void (scripts.length > 0 && update());
  const stops = [
    secrets.onChange(updateIfAny),
    policy.onChange(updateIfAny),
    takeover.onChange(() => {
      updateIfAny();
      for (const tab of tabs.list()) blockInput(tab);
    }),
  ];
  for (const stop of stops) context.once('close', stop);
  if (scripts.length > 0) await update();

  const withoutPage = { use: 'read', immediate: true } as const;

  return [
    onTab(addInitScript, withoutPage, async ({ source, ...given }, { tab, authorize }) => {
      const origin = originOf(given.origin, tab);
      requireFunctionBody(source);
      const rules = policy.callRules;
      const sentence = `Run a script at the start of every page of ${origin}`;
      await authorize({ action: 'browser_evaluate', sentence, content: source, url: origin, rawAccessTo: [origin] });
      if (hasSecret(origin)) {
        throw new WheelhouseError(
          'permission_denied',
          `No init script runs on ${origin}: a secret has been typed there.`,
          {
            next: 'Use another browser, and sign in there with an imported login or a test password that you type yourself.',
            details: { error: 'PageHoldsSecret' },
          },
        );
      }
      const others = scripts.filter((other) => other.origin !== origin || other.source !== source);
      if (others.length >= MAX_SCRIPTS) {
        throw new WheelhouseError('resource_exhausted', `A browser holds at most ${MAX_SCRIPTS} init scripts.`, {
          next: 'Remove some first.',
        });
      }
      const script = { id: ++lastId, origin, source, rules };
      await keep([...others, script]);
      return viewOf(script);
    }),

    onTab(listInitScripts, { ...withoutPage, intent: () => ({ sentence: 'List the init scripts' }) }, async () =>
      scripts.map(viewOf),
    ),

    onTab(
      removeInitScripts,
      { ...withoutPage, intent: () => ({ sentence: 'Remove init scripts' }) },
      async ({ id }) => {
        const kept = scripts.filter((script) => id !== undefined && script.id !== id);
        const removed = scripts.length - kept.length;
        await keep(kept);
        return { removed };
      },
    ),
  ];
};
