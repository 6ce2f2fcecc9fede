import type { BrowserContext, Page } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { createListeners } from '../../base/listeners.ts';
import type { WorkerHost } from '../call.ts';
import { closePage } from './close-page.ts';
import { attachTab, type Tab, urlOf } from './tab.ts';

type Listener = (tab: Tab) => void;

export interface NewTab {
  owner?: string;
  isolatedContext?: string;
  /** The id that the tab had before a sleep or a crash. */
  id?: string;
}

type TabFacts = NewTab & Pick<Tab, 'openerId' | 'lastActor'>;

export interface HeldContext {
  context: BrowserContext;
  /** From now on it ends with its last tab, as any other does. */
  release(): void;
}

/** The open tabs. There is always one, because Chromium ends with its last window. */
export interface Tabs {
  /** Oldest first. */
  list(): Tab[];
  find(id: string | undefined): Tab | undefined;
  /** Throws `not_found`, naming the tabs that exist. */
  get(id: string): Tab;
  of(page: Page): Tab | undefined;
  /** The tab that was last shown on the screen, as far as the worker knows. */
  front(): Tab;
  /** Puts the tab on the screen and the keyboard's focus in its page. */
  show(tab: Tab): void;
  open(options?: NewTab): Promise<Tab>;
  close(tab: Tab): Promise<void>;
  /** Makes an isolated context that lasts even with no tab in it. */
  holdContext(name: string): Promise<HeldContext>;
  /** Puts a blank page in the place of one that crashed or hangs. */
  replace(tab: Tab): Promise<Tab>;
  /** Also called at once for each tab that is open already. */
  onOpened(listener: Listener): void;
  onClosed(listener: Listener): void;
  onFrontChanged(listener: Listener): void;
  /** `replace` waits for the listener. */
  onReplaced(listener: (broken: Tab, fresh: Tab) => Promise<void>): void;
  /** Returns the function that stops listening. */
  onDialog(listener: Listener): () => void;
  /** The number in the next new id. */
  readonly nextNumber: number;
}

export interface TabsOptions {
  firstId: string | undefined;
  nextNumber: number;
  /** A page opened a tab past the limit, and it was closed. */
  onRefused(opener: Tab | undefined): void;
}

/** How long after a page asked for a new tab one that appears is taken for it. */
export const POPUP_MS = 5000;
/** Longer than a Chromium takes to go, so that tabs which close because it is ending are not saved as closed. */
export const CLOSE_SAVE_DELAY_MS = 500;

const numberOf = (tab: Tab) => Number(tab.id.slice(1));

export async function createTabs(context: BrowserContext, host: WorkerHost, options: TabsOptions): Promise<Tabs> {
  const { maxTabs } = host.spec.limits;
  const open = new Map<string, Tab>();
  const adoptions = new WeakMap<Page, Promise<Tab | undefined>>();
  const isolated = new Map<string, Promise<BrowserContext>>();
  const held = new Map<BrowserContext, string>();
  const listeners = {
    opened: createListeners<Tab>(),
    closed: createListeners<Tab>(),
    dialog: createListeners<Tab>(),
    front: createListeners<Tab>(),
  };
  const creations = new Set<Promise<unknown>>();
  const replacementListeners: Parameters<Tabs['onReplaced']>[0][] = [];
  let nextNumber = options.nextNumber;
  let frontId: string | undefined;
  let arriving = 0;

  const list = () => [...open.values()].sort((a, b) => numberOf(a) - numberOf(b));
  const of = (page: Page | null) => [...open.values()].find((tab) => tab.page === page);

  function forget(tab: Tab) {
    if (open.get(tab.id) !== tab) return;
    open.delete(tab.id);
    if (frontId === tab.id) frontId = undefined;
    listeners.closed.emit(tab);
    if (tab.isolatedContext) closeIfUnused(tab.isolatedContext, tab.page.context());
  }

  function closeIfUnused(name: string, unused: BrowserContext): void {
    if (held.has(unused) || list().some(({ isolatedContext }) => isolatedContext === name)) return;
    isolated.delete(name);
    unused.close().catch(() => {});
  }

  async function register(page: Page, { id = `t${nextNumber++}`, ...facts }: TabFacts) {
    const tab = Object.assign(await attachTab(id, page), facts);
    const replaced = open.get(id);
    if (replaced) listeners.closed.emit(replaced);
    open.set(id, tab);
    frontId = id;
    page.on('close', () => forget(tab));
    page.on('crash', () => {
      tab.crashed = true;
    });
    listeners.opened.emit(tab);
    listeners.front.emit(tab);
    if (page.isClosed()) forget(tab);
    return tab;
  }

  /** A tab that a page or a person opened. */
  async function adoptUnrequested(page: Page): Promise<Tab | undefined> {
    // A link opened with the middle button has no opener, but its tab announced it.
    const source = of(await page.opener()) ?? list().find((tab) => tab.loading.expectsPopup(Date.now() - POPUP_MS));
    const arrived = () => source?.loading.popupArrived();
    if (open.size + arriving >= maxTabs) {
      options.onRefused(source);
      arrived();
      await closePage(page);
      return undefined;
    }
    arriving++;
    try {
      return await register(page, {
        owner: source?.owner,
        lastActor: source?.lastActor,
        openerId: source?.id,
        isolatedContext:
          held.get(page.context()) ?? list().find((tab) => tab.page.context() === page.context())?.isolatedContext,
      });
    } finally {
      arriving--;
      arrived();
    }
  }

  async function adopt(page: Page): Promise<Tab | undefined> {
    // Playwright announces a page before `newPage` returns it, so ours are told apart only afterwards.
    if (creations.size > 0) await Promise.allSettled(creations);
    if (!adoptions.has(page)) {
      const adoption = adoptUnrequested(page).catch(() => undefined);
      adoptions.set(page, adoption);
    }
    return adoptions.get(page);
  }

  function follow(followed: BrowserContext): BrowserContext {
    followed.on('page', adopt);
    followed.on('dialog', async (dialog) => {
      const page = dialog.page();
      const tab = page && (of(page) ?? (await adopt(page)));
      if (!tab) return dialog.dismiss().catch(() => {});
      tab.dialog = dialog;
      listeners.dialog.emit(tab);
    });
    followed.on('dialogclosed', (dialog) => {
      const tab = of(dialog.page());
      if (tab?.dialog === dialog) tab.dialog = undefined;
    });
    return followed;
  }

  function contextNamed(name: string | undefined): BrowserContext | Promise<BrowserContext> {
    const browser = context.browser();
    if (!name || !browser) return context;
    const made = isolated.get(name) ?? browser.newContext({ viewport: null }).then(follow);
    isolated.set(name, made);
    return made;
  }

  async function create(facts: TabFacts): Promise<Tab> {
    arriving++;
    const creation = (async () => {
      const page = await (await contextNamed(facts.isolatedContext)).newPage();
      const registered = register(page, facts);
      adoptions.set(page, registered);
      return { registered };
    })();
    creations.add(creation);
    try {
      return await (await creation).registered;
    } finally {
      creations.delete(creation);
      arriving--;
    }
  }

  follow(context);
  const [first] = context.pages();
  if (first) {
    const registered = register(first, { id: options.firstId });
    adoptions.set(first, registered);
    await registered;
  } else await create({ id: options.firstId });
  await Promise.all(context.pages().map(adopt));

  return {
    list,
    of,
    find: (id) => (id === undefined ? undefined : open.get(id)),
    get(id) {
      const tab = open.get(id);
      if (tab) return tab;
      const known = list().map((other) => `${other.id} (${urlOf(other).slice(0, 100)})`);
      throw new WheelhouseError('not_found', `There is no tab ${JSON.stringify(id)}; it may have been closed.`, {
        next: `Use one of: ${known.join(', ')}.`,
        details: { error: 'TabNotFound', tab_id: id },
      });
    },
    front() {
      const tab = open.get(frontId ?? '') ?? list().sort((a, b) => b.lastUsedAt - a.lastUsedAt)[0];
      if (tab) return tab;
      throw new WheelhouseError('unavailable', 'The browser has no window open.', { next: 'Try again in a moment.' });
    },
    show(tab) {
      // Chromium dismisses the dialog of a tab that loses the screen.
      if (list().some((other) => other.dialog)) return;
      frontId = tab.id;
      listeners.front.emit(tab);
      tab.cdp.send('Page.bringToFront').catch(() => {});
    },
    async open(facts = {}) {
      if (open.size + arriving < maxTabs) return create(facts);
      throw new WheelhouseError('resource_exhausted', `This browser has ${maxTabs} tabs, the most that it may have.`, {
        next: 'Close a tab first, or raise browser.max_tabs_per_browser.',
        details: { limit: 'browser.max_tabs_per_browser', max: maxTabs },
      });
    },
    async close(tab) {
      if (open.size === 1 && open.has(tab.id)) await create({});
      await closePage(tab.page);
      forget(tab);
    },
    async holdContext(name) {
      const made = await contextNamed(name);
      held.set(made, name);
      return { context: made, release: () => void (held.delete(made) && closeIfUnused(name, made)) };
    },
    async replace(tab) {
      const { id, owner, openerId, lastActor, isolatedContext } = tab;
      const fresh = await create({ id, owner, openerId, lastActor, isolatedContext });
      await Promise.all(replacementListeners.map((listener) => listener(tab, fresh)));
      closePage(tab.page).catch(() => {});
      return fresh;
    },
    onOpened(listener) {
      listeners.opened.add(listener);
      for (const tab of list()) listener(tab);
    },
    onClosed: listeners.closed.add,
    onFrontChanged: listeners.front.add,
    onReplaced: (listener) => void replacementListeners.push(listener),
    onDialog: listeners.dialog.add,
    get nextNumber() {
      return nextNumber;
    },
  };
}
