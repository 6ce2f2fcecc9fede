import { shorten } from '../../base/text.ts';
import type { Upload } from '../../protocol/commands/files.ts';
import { personDemonstrated } from '../../protocol/commands/takeover.ts';
import { maskAddresses } from '../../protocol/mask-addresses.ts';
import type { Step, StepResult } from '../../protocol/step.ts';
import { messagesIn, type Observed, resultFrom } from '../actions/page-messages.ts';
import { givenOptions, maySubmit, withoutClearSecret } from '../actions/step-recorder.ts';
import { unlessEmpty } from '../actions/step-result.ts';
import type { SessionDeps } from '../session/feature.ts';
import { type Tab, urlOf } from '../session/tab.ts';
import type { PageDocument } from '../view/documents.ts';
import { completeLocator } from '../view/locators.ts';
import type { Gesture } from '../walker/gestures.ts';

const DOUBLE_CLICK_MS = 400;
const MAX_STEPS = 500;
const MAX_VALUE = 100_000;

type Described = Omit<Gesture, 'element' | 'messages'>;

/** A step that has been done, and whose result is not complete until the next begins. */
interface Pending {
  step: Described;
  tab: Tab;
  document?: PageDocument;
  element?: number;
  before: Observed;
  at: number;
  url: string;
  result: StepResult;
}

/**
 * Turns what a person does in an open takeover into steps, for saving as a routine.
 *
 * Clicks and typing come from the walkers, which report nothing in private. Navigation, dialogs and tabs come from
 * Chromium. A step is sent once the next one begins, or the takeover ends or turns private.
 */
export function recordDemonstration({ host, tabs, views }: Pick<SessionDeps, 'host' | 'tabs' | 'views'>) {
  const { takeover } = host;
  let epoch = 0;
  let count = 0;
  let pending: Pending | undefined;
  let sending = Promise.resolve();

  async function completed(done: Pending, after: Promise<Observed>): Promise<Step> {
    const { step, tab, document, before, result } = done;
    const { locator, options, ...rest } = withoutClearSecret(step, host.masker, document?.site);
    // A frame is linked to the element around it by a walk.
    if (document && !document.isTop && !document.owner) await views.of(tab.page).capture({ extent: 'brief' });
    const complete = async (own?: Step['locator']) => own && document && completeLocator(document, own, host.masker);
    const { asksForPassword, ...said } = resultFrom(await after, host.masker, maySubmit(step) ? { before } : undefined);
    return {
      ...rest,
      locator: await complete(locator),
      options: givenOptions({ ...options, to: await complete(options?.to) }),
      tab: tab.id,
      result: { ...result, asksForPassword, ...(step.locator && said) },
    };
  }

  /** `seen` is what the page has said since the pending step, if the next one has brought that. */
  function flush(seen?: Observed): void {
    const done = pending;
    pending = undefined;
    if (!done) return;
    const { tab, at, document } = done;
    const url = urlOf(tab);
    Object.assign(done.result, {
      url: shorten(maskAddresses(url), 2000),
      navigated: tab.loading.committedAt >= at || url !== done.url || undefined,
      downloads: unlessEmpty(tab.downloads.filter((download) => download.at >= at).map(({ name }) => name)),
      tabClosed: tab.page.isClosed() || undefined,
    });
    const after = seen ? Promise.resolve(seen) : messagesIn(views.of(tab.page), document);
    const ofTakeover = epoch;
    const step = completed(done, after).catch(() => undefined);
    sending = sending.then(async () => {
      const whole = await step;
      if (whole) host.emit(personDemonstrated, { epoch: ofTakeover, step: whole });
    });
  }

  function add(tab: Tab, step: Described, from?: { document: PageDocument; element: number; before: Observed }): void {
    if (takeover.mode !== 'open') return;
    const isSamePage = from && pending?.tab === tab && (from.document.isTop || from.document === pending.document);
    flush(isSamePage ? from.before : undefined);
    if (++count > MAX_STEPS) return;
    pending = { step, tab, before: [], ...from, at: Date.now(), url: urlOf(tab), result: {} };
  }

  views.onGesture(({ element, messages, ...step }, document) => {
    const tab = tabs.list().find(({ page }) => page === document.page);
    if (!tab || takeover.mode !== 'open' || String(step.value).length > MAX_VALUE) return;
    const last = pending?.document === document && pending.element === element ? pending : undefined;
    const repeats = last?.step.action === step.action;
    if (repeats && /^(type|select|ask_human)$/.test(step.action)) last.step = step;
    else if (
      repeats &&
      step.action === 'click' &&
      !last.step.options?.count &&
      Date.now() - last.at < DOUBLE_CLICK_MS
    ) {
      last.step.options = { ...last.step.options, count: 2 };
    } else add(tab, step, { document, element, before: [messages] });
  });

  tabs.onOpened((tab) => {
    const { cdp, page, loading } = tab;
    const opener = tab.openerId !== undefined && pending?.tab.id === tab.openerId ? pending : undefined;
    if (opener)
      opener.result.newTabs = [...(opener.result.newTabs ?? []), { tab: tab.id, url: maskAddresses(urlOf(tab)) }];
    let isFresh = takeover.mode === 'open' && tab.openerId === undefined;
    let isPagesOwn = false;

    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      isPagesOwn ||= frameId === loading.mainFrameId && disposition === 'currentTab';
    });
    cdp.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
      if (frameId !== loading.mainFrameId) return;
      const followsFromPage = isPagesOwn || (opener !== undefined && page.url() === 'about:blank');
      isPagesOwn = false;
      if (followsFromPage || !/^https?:/.test(url)) return;
      const action = isFresh ? 'open_tab' : /^reload/.test(navigationType) ? 'reload' : 'navigate';
      isFresh = false;
      // An address with a credential in it is asked for at each run, as a password is.
      add(tab, action === 'reload' ? { action } : { action, value: url, password: maskAddresses(url) !== url });
      if (action === 'open_tab' && pending) pending.result.newTabs = [{ tab: tab.id, url: maskAddresses(url) }];
    });
    cdp.on('Page.javascriptDialogOpening', ({ type, message }) => {
      if (pending) pending.result.dialog = { type, message: shorten(host.masker.mask(message), 500) };
    });
    cdp.on('Page.javascriptDialogClosed', ({ result, userInput }) =>
      add(tab, result ? { action: 'accept_dialog', value: userInput || undefined } : { action: 'dismiss_dialog' }),
    );
  });

  return {
    /** Call it before the takeover's mode changes. */
    begin(nextEpoch: number): void {
      flush();
      if (nextEpoch !== epoch) count = 0;
      epoch = nextEpoch;
    },
    noteUpload: (tab: Tab, files: Upload[]) => add(tab, { action: 'upload', value: files.map(({ name }) => name) }),
    /** Resolves once every step has been sent. */
    end(): Promise<void> {
      flush();
      return sending;
    },
  };
}
