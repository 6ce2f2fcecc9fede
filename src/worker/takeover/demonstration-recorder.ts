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
const MAX_VALUE_CHARACTERS = 100_000;

type GestureStep = Omit<Gesture, 'element' | 'messages'>;

/** The latest step. Its result is complete only when the next step begins. */
interface PendingStep {
  step: GestureStep;
  tab: Tab;
  document?: PageDocument;
  element?: number;
  before: Observed;
  startedAt: number;
  startUrl: string;
  result: StepResult;
}

/**
 * Turns what a person does in an open takeover into steps, for saving as a routine.
 *
 * Our script in each page reports clicks and typing, except in private. Navigation, dialogs and tabs come from
 * Chromium. A step is sent once the next one begins, or the takeover ends or turns private.
 */
export function createDemonstrationRecorder({ host, tabs, views }: Pick<SessionDeps, 'host' | 'tabs' | 'views'>) {
  const { takeover } = host;
  let epoch = 0;
  let stepCount = 0;
  let pending: PendingStep | undefined;
  let sendQueue = Promise.resolve();

  async function toStep(finished: PendingStep, after: Promise<Observed>): Promise<Step> {
    const { step, tab, document, before, result } = finished;
    const { locator, options, ...rest } = withoutClearSecret(step, host.masker, document?.site);
    // A locator inside a frame needs the frame's <iframe> element, which only a capture of the page finds.
    if (document && !document.isTop && !document.owner)
      await views.of(tab.page).capture({ extent: 'brief', internal: true });
    const withFrames = async (inFrame?: Step['locator']) =>
      inFrame && document && completeLocator(document, inFrame, host.masker);
    const { asksForPassword, ...messages } = resultFrom(
      await after,
      host.masker,
      maySubmit(step) ? { before } : undefined,
    );
    return {
      ...rest,
      locator: await withFrames(locator),
      options: givenOptions({ ...options, to: await withFrames(options?.to) }),
      tab: tab.id,
      result: { ...result, asksForPassword, ...(step.locator && messages) },
    };
  }

  /** Sends the pending step. `currentMessages` are the page's alerts and errors, if the next gesture came with them. */
  function flush(currentMessages?: Observed): void {
    const finished = pending;
    pending = undefined;
    if (!finished) return;
    const { tab, startedAt, document } = finished;
    const url = urlOf(tab);
    Object.assign(finished.result, {
      url: shorten(maskAddresses(url), 2000),
      navigated: tab.loading.committedAt >= startedAt || url !== finished.startUrl || undefined,
      downloads: unlessEmpty(tab.downloads.filter((download) => download.at >= startedAt).map(({ name }) => name)),
      tabClosed: tab.page.isClosed() || undefined,
    });
    const after = currentMessages ? Promise.resolve(currentMessages) : messagesIn(views.of(tab.page), document);
    const stepEpoch = epoch;
    const completing = toStep(finished, after).catch(() => undefined);
    sendQueue = sendQueue.then(async () => {
      const step = await completing;
      if (step) host.emit(personDemonstrated, { epoch: stepEpoch, step });
    });
  }

  function add(
    tab: Tab,
    step: GestureStep,
    from?: { document: PageDocument; element: number; before: Observed },
  ): void {
    if (takeover.mode !== 'open') return;
    const isSamePage = from && pending?.tab === tab && (from.document.isTop || from.document === pending.document);
    flush(isSamePage ? from.before : undefined);
    if (++stepCount > MAX_STEPS) return;
    pending = { step, tab, before: [], ...from, startedAt: Date.now(), startUrl: urlOf(tab), result: {} };
  }

  views.onGesture(({ element, messages, ...step }, document) => {
    const tab = tabs.list().find(({ page }) => page === document.page);
    if (!tab || takeover.mode !== 'open' || String(step.value).length > MAX_VALUE_CHARACTERS) return;
    const last = pending?.document === document && pending.element === element ? pending : undefined;
    const isSameAction = last?.step.action === step.action;
    if (isSameAction && /^(type|select|ask_human)$/.test(step.action)) last.step = step;
    else if (
      isSameAction &&
      step.action === 'click' &&
      !last.step.options?.count &&
      Date.now() - last.startedAt < DOUBLE_CLICK_MS
    ) {
      last.step.options = { ...last.step.options, count: 2 };
    } else add(tab, step, { document, element, before: [messages] });
  });

  tabs.onOpened((tab) => {
    const { cdp, page, loading } = tab;
    const opener = tab.openerId !== undefined && pending?.tab.id === tab.openerId ? pending : undefined;
    if (opener)
      opener.result.newTabs = [...(opener.result.newTabs ?? []), { tab: tab.id, url: maskAddresses(urlOf(tab)) }];
    let isNewBlankTab = takeover.mode === 'open' && tab.openerId === undefined;
    let pageRequestedNavigation = false;

    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      pageRequestedNavigation ||= frameId === loading.mainFrameId && disposition === 'currentTab';
    });
    cdp.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
      if (frameId !== loading.mainFrameId) return;
      const isCausedByPage = pageRequestedNavigation || (opener !== undefined && page.url() === 'about:blank');
      pageRequestedNavigation = false;
      if (isCausedByPage || !/^https?:/.test(url)) return;
      const action = isNewBlankTab ? 'open_tab' : /^reload/.test(navigationType) ? 'reload' : 'navigate';
      isNewBlankTab = false;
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
      if (nextEpoch !== epoch) stepCount = 0;
      epoch = nextEpoch;
    },
    addUpload: (tab: Tab, files: Upload[]) => add(tab, { action: 'upload', value: files.map(({ name }) => name) }),
    /** Resolves once every step has been sent. */
    end(): Promise<void> {
      flush();
      return sendQueue;
    },
  };
}
