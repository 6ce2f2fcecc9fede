import { z } from 'zod';
import { pause } from '../../base/waiting.ts';
import type { WorkerHost } from '../call.ts';
import { siteOf } from '../secrets/sites.ts';
import { ask, type PageDocument } from '../view/documents.ts';
import type { PageViews } from '../view/page-view.ts';
import type { DocumentState } from '../walker/model.ts';
import { keepSessionStorage } from './session-storage.ts';
import type { Tab } from './tab.ts';
import { createTabRecords } from './tab-records.ts';
import type { Tabs } from './tabs.ts';

/** How long a reply waits for a page's state. A page that is slower is saved when it answers. */
const REPLY_WAIT_MS = 250;
const SLEEP_WAIT_MS = 2000;
/** A person's typing is saved this long after the worker hears of it. It hears at most once a second. */
const TYPING_DELAY_MS = 1200;
const MAX_FRAMES = 30;

const fieldSchema = z.object({
  name: z.string(),
  kind: z.string(),
  place: z.string(),
  index: z.number(),
  alike: z.number(),
  content: z.string().optional(),
});

const documentSchema = z.object({
  url: z.string(),
  isTop: z.boolean(),
  fields: z.array(fieldSchema),
  scrolls: z.array(z.object({ path: z.string(), left: z.number(), top: z.number() })),
  operated: z.boolean(),
});
export type SavedDocument = z.infer<typeof documentSchema>;

const pageSchema = z.object({
  documents: z.array(documentSchema),
  /** An agent's script has run in it. */
  scripted: z.boolean(),
  /** An action has begun whose effects the page has not told yet. */
  outdated: z.boolean().optional(),
  /** What an earlier reload had lost, as long as no reply has said so. */
  untoldLosses: z.array(z.string()).optional(),
});
export type SavedPage = z.infer<typeof pageSchema>;

const isWorthSaving = ({ fields, scrolls, operated }: SavedDocument) => fields.length + scrolls.length > 0 || operated;
const showsWebPage = (tab: Tab) => !tab.unloaded && !tab.restoring && /^https?:/.test(tab.page.url());

export type PageStates = ReturnType<typeof keepPageStates>;

/** Keeps in the profile what each page would lose in a reload. It is saved after each call, since a crash gives no warning. */
export function keepPageStates(host: WorkerHost, tabs: Tabs, views: PageViews) {
  const records = createTabRecords(host, tabs, 'pages', pageSchema);
  const storage = keepSessionStorage(host, tabs);
  const scripted = new WeakSet<Tab>();
  /** Each tab's last action, until the page has told the state in which that left it. */
  const unsaved = new WeakMap<Tab, { ended: boolean }>();
  const losses = new WeakMap<Tab, () => string[]>();
  const latest = new WeakMap<PageDocument, SavedDocument>();
  /** Documents that have not returned their state yet, and when they were asked. */
  const unanswered = new Map<PageDocument, number>();
  const saves = new Set<Promise<unknown>>();
  const timers = new WeakMap<Tab, NodeJS.Timeout>();

  function store(tab: Tab, documents: SavedDocument[]): void {
    const untoldLosses = losses.get(tab)?.() ?? [];
    const page = { documents, scripted: scripted.has(tab), outdated: unsaved.has(tab), untoldLosses };
    const isEmpty = documents.length + untoldLosses.length === 0 && !page.scripted && !page.outdated;
    records.set(tab, isEmpty ? undefined : page);
  }

  function note(tab: Tab, document: PageDocument, state: DocumentState): void {
    if (document.gone || !showsWebPage(tab)) return;
    views.rememberTypedSecrets();
    const { url, isTop, scrolls, operated } = state;
    // The walker has left out secret fields. A page may have copied a secret into others, or into its storage.
    const secrets = host.masker.secrets.of([siteOf(url), siteOf(tab.page.url())]);
    const isSecret = (text: string) =>
      host.takeover.mode === 'private' || secrets.some((secret) => secret.find(text).length > 0);
    const fields = state.fields.map((field) =>
      isSecret(field.content ?? '') ? { ...field, content: undefined } : field,
    );
    latest.set(document, { url, isTop, fields, scrolls, operated });
    if (isTop && /^https?:/.test(url)) storage.save(tab, state, isSecret);
    const documents = views
      .of(tab.page)
      .documents()
      .flatMap((each) => latest.get(each) ?? [])
      .filter(isWorthSaving);
    store(tab, documents);
  }

  async function saveDocument(tab: Tab, document: PageDocument, onAnswer: () => void): Promise<void> {
    // A frame that is stuck must not hold up every reply.
    if (Date.now() - (unanswered.get(document) ?? Date.now()) > REPLY_WAIT_MS) return;
    if (!unanswered.has(document)) unanswered.set(document, Date.now());
    const state = await ask(document, 'readState').catch(() => undefined);
    unanswered.delete(document);
    if (!state) return;
    onAnswer();
    note(tab, document, state);
  }

  async function save(tab: Tab, waitMs: number): Promise<void> {
    if (!showsWebPage(tab) || tab.crashed || tab.dialog || tab.loading.destination) return;
    const all = views.of(tab.page).documents();
    // On a page with many frames, those that an agent was shown come first.
    const documents = all.sort((a, b) => b.refs.size - a.refs.size).slice(0, MAX_FRAMES);
    const action = unsaved.get(tab);
    const followsAction = action?.ended;
    // A frame that the agent was never shown, such as a stuck advertisement, holds nothing of the agent's.
    const awaited = new Set(documents.filter(({ isTop, refs }) => isTop || refs.size > 0));
    function noteAnswer(document: PageDocument): void {
      awaited.delete(document);
      if (awaited.size === 0 && followsAction && unsaved.get(tab) === action) unsaved.delete(tab);
    }
    const answered = new AbortController();
    const saving = documents.map((document) => saveDocument(tab, document, () => noteAnswer(document)));
    void Promise.all(saving).finally(() => answered.abort());
    await pause(waitMs, answered.signal).catch(() => {});
  }

  function saveSoon(tab: Tab): void {
    clearTimeout(timers.get(tab));
    timers.set(tab, setTimeout(() => void save(tab, 0), TYPING_DELAY_MS).unref());
  }

  tabs.onOpened((tab) => {
    tab.cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId || tab.restoring || !/^https?:/.test(frame.url)) return;
      scripted.delete(tab);
      losses.delete(tab);
      if (unsaved.get(tab)?.ended) unsaved.delete(tab);
      store(tab, []);
    });
  });

  return {
    of: records.get,
    storage,
    /** For input that came from no call. */
    saveSoon,
    noteScript: (tab: Tab) => void scripted.add(tab),
    /** `untold` gives what a reload of the tab has lost, or nothing once a reply has said so. */
    noteLosses: (tab: Tab, untold: () => string[]) => void losses.set(tab, untold),
    /** Written ahead of the action, because the page may not answer after it. Returns what to call when it has ended. */
    beginAction(tab: Tab): () => void {
      const action = { ended: false };
      if (showsWebPage(tab)) {
        unsaved.set(tab, action);
        records.set(tab, { documents: [], scripted: false, ...records.get(tab), outdated: true });
      }
      return () => {
        action.ended = true;
      };
    },
    saveAfterCall(tab: Tab): void {
      const saving = save(tab, REPLY_WAIT_MS).finally(() => saves.delete(saving));
      saves.add(saving);
    },
    saved: () => Promise.all(saves),
    saveAll: () => Promise.all(tabs.list().map((tab) => save(tab, SLEEP_WAIT_MS))),
  };
}
