import type { CDPSession, Page } from 'playwright-core';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { api } from '../walker/api.ts';
import type { Staleness } from '../walker/model.ts';
import { callWalker } from './walker-calls.ts';

type Api = typeof api;

/** How an agent's code has reached a document. A reading script was shown to have no side effects. */
export type Exposure = 'reading script' | 'script' | 'init script' | 'route' | 'cdp' | 'cdp client';

/** Where a document came from. */
export interface DocumentSource {
  page: Page;
  isTop: boolean;
  /** CDP's id of its frame. */
  frameId: string;
  /** Its address when it was loaded. */
  url: string;
  /** Names the navigation that loaded it. */
  loaderId: string;
  /** Inherited by a blank document. */
  origin: string;
  /** As `siteOf` gives it. */
  site: string;
}

/** One document of one frame, with the walker in it. */
export interface PageDocument extends DocumentSource {
  /** Never given to another document while the worker lives. */
  key: number;
  cdp: CDPSession;
  contextId: number;
  uniqueId: string;
  /** The unique id of the context that the page's own scripts run in. */
  pageWorldId(): string | undefined;
  gone: boolean;
  /** A password, code or card field has been filled in it, by anyone. */
  hasSecretField?: boolean;
  /** The secret store or a person has typed a secret into it. */
  holdsSecret?: boolean;
  exposedTo?: Exposure;
  /** Pending until the walker has received the latest list of secrets. */
  briefing?: Promise<void>;
  /** The frame element around it. Known once the document has been reached from there. */
  owner?: PageElement;
  /** CDP's id of the frame in each frame element. */
  frameIds: Map<number, string>;
  /** The ref number of each element that an agent has been shown. */
  refs: Map<number, number>;
}

export interface PageElement {
  document: PageDocument;
  id: number;
}

export const elementKey = ({ document, id }: PageElement) => `${document.key}:${id}`;

const STALE_BECAUSE: Record<Staleness | 'navigated', string> = {
  removed: 'is no longer on the page',
  reused: 'is in a row or dialog that now shows something else',
  navigated: 'was on a page that has since been left or reloaded',
};

export function staleRef(why: keyof typeof STALE_BECAUSE): WheelhouseError {
  return new WheelhouseError('stale_ref', `That element ${STALE_BECAUSE[why]}.`, {
    next: 'Use a current ref: from the latest reply, browser_find or browser_snapshot.',
  });
}

export function documentLeft(cause?: unknown): WheelhouseError {
  return new WheelhouseError('unavailable', 'The page went elsewhere while it was being read.', {
    next: 'Try again.',
    details: { document_left: true },
    cause,
  });
}

/** Whose text a document shows. A blank one has only an origin, and a sandboxed one only an address. */
export const addressOf = ({ origin, url }: Pick<DocumentSource, 'origin' | 'url'>) =>
  /^https?:/.test(origin) ? origin : url;

/** A page can make the walker throw, as with a form whose fields are named like the DOM's own methods. */
function unreadable(helper: string, description: string): WheelhouseError {
  const thrown = quote(shorten(description.split('\n')[0] ?? '', 200));
  return new WheelhouseError('failed_precondition', `The page could not be read: ${helper} met ${thrown}.`, {
    next: 'Read it or act on it with browser_evaluate.',
    details: { error: 'PageUnreadable' },
  });
}

const isDocumentLeft = (error: unknown) => error instanceof WheelhouseError && error.code === 'unavailable';

const pagesBeingRead = new WeakSet<Page>();

/** The walker of a vast document tells when it takes the page's thread, and when it gives it back. */
export const noteReading = (page: Page, begins: boolean) => void pagesBeingRead[begins ? 'add' : 'delete'](page);
export const isBeingRead = (page: Page) => pagesBeingRead.has(page);

const CONTEXT_LOST = /context|navigated or closed|has been closed|session closed|detached|promise was collected/i;

export async function ask<Name extends keyof Api>(
  document: PageDocument,
  name: Name,
  ...args: Parameters<Api[Name]>
): Promise<Awaited<ReturnType<Api[Name]>>> {
  if (document.gone) throw documentLeft();
  const outcome = await callWalker(document, [name, args]).catch((error) => {
    throw CONTEXT_LOST.test(messageOf(error)) ? documentLeft(error) : error;
  });
  if ('thrown' in outcome) throw unreadable(name, outcome.thrown);
  if ('stale' in outcome) throw staleRef(outcome.stale);
  if ('invalid' in outcome) {
    throw new WheelhouseError('invalid_argument', `The selector's ${outcome.invalid} is not valid.`, {
      next: 'Mend its syntax, or use a ref from a snapshot.',
    });
  }
  return outcome.value as Awaited<ReturnType<Api[Name]>>;
}

/** For a question about an element: when its document has gone, so has it. */
export function orStale<T>(answer: Promise<T>): Promise<T> {
  return answer.catch((error) => {
    throw isDocumentLeft(error) ? staleRef('navigated') : error;
  });
}

const TRIES = 4;

/** Starts over when a navigation takes the document away in the middle. */
export async function retryOnNavigation<T>(work: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!isDocumentLeft(error) || tries === TRIES) throw error;
    }
  }
}
