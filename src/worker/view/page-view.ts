import type { Frame, Page, Locator as PlaywrightLocator } from 'playwright-core';
import type { ElementName } from '../../protocol/action-facts.ts';
import type { Locator } from '../../protocol/locator.ts';
import type { Query } from '../../protocol/selector.ts';
import type { Separation } from '../secrets/separation.ts';
import type { elementHelpers, frameHelpers } from '../walker/action-helpers.ts';
import type { Gesture } from '../walker/gestures.ts';
import type { Touch } from '../walker/input-targets.ts';
import type { Purpose } from '../walker/locators/describe-element.ts';
import type { Capturer } from './capture.ts';
import type { PageDocument, PageElement } from './documents.ts';
import type { Refs } from './refs.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** Who is looking. What a call would have shown does not count as seen once its signal has aborted. */
export interface Viewer {
  seat: string;
  signal: AbortSignal;
}

type ElementHelpers = typeof elementHelpers;
type FrameHelpers = typeof frameHelpers;
type AfterElement<Helper> = Helper extends (element: Element, ...rest: infer Rest) => unknown ? Rest : never;

type CallFrameHelper = <Name extends keyof FrameHelpers>(
  name: Name,
  ...args: Parameters<FrameHelpers[Name]>
) => Promise<Awaited<ReturnType<FrameHelpers[Name]>>>;

/** One element, as it was when it was resolved. Each method throws `stale_ref` once it is gone or means another. */
export interface Target {
  element: PageElement;
  ref: string;
  role: string;
  name: string;
  /** Its role, and its name masked and cut for a reply. */
  shown: ElementName;
  /** `button "Pay"`, safe to put in a sentence. */
  label: string;
  /** A secret field: never show its value. */
  secret: boolean;
  visible: boolean;
  /** In CSS pixels of the tab's viewport, whichever frame holds the element. */
  box: Box;
  /** Changes with the document, the element, its role or name, or what its form or row holds; not with a clock. */
  fingerprint: string;
  frame: Frame;
  /** The address of the element's own document. */
  url: string;
  /** Finds exactly this element, inside closed shadow roots too. Costs nothing until it is used. */
  locator: PlaywrightLocator;
  /** A description by which it can be found again in a later version of the page. */
  describe(purpose?: Purpose): Promise<Locator>;
  /** The same element with its box and fingerprint as they are now: one round trip for each level of frames. */
  refresh(): Promise<Target>;
  /** Another element of the same document, by the id that a helper got from `idOf`. */
  related(id: number): Promise<Target>;
  /** The `<iframe>` that holds the element, unless it is in the main frame. */
  frameOwner(): Promise<Target | undefined>;
  /** Turns a point of the element's own frame into a point of the tab's viewport. */
  toViewport(point: Point): Promise<Point>;
  fromViewport(point: Point): Promise<Point>;
  /** The button that Enter presses while this element has the focus: itself, or its form's default button. */
  pressedByEnter(): Promise<Target | undefined>;
  call<Name extends keyof ElementHelpers>(
    name: Name,
    ...args: AfterElement<ElementHelpers[Name]>
  ): Promise<Awaited<ReturnType<ElementHelpers[Name]>>>;
  callInFrame: CallFrameHelper;
}

export interface Changes {
  /** `page`: a document that this seat has not seen, or one that changed too much for a diff. */
  kind: 'page' | 'diff' | 'none';
  /** Fenced and within the action budget; empty for `none`. Holds neither the tab's address nor its title. */
  text: string;
}

export interface SnapshotOptions {
  target?: Target;
  depth?: number;
  boxes?: boolean;
  /** The snapshot budget unless given. */
  tokens?: number;
}

/**
 * Reads one tab. No method resolves while a dialog is open or a script is looping, so callers must race them with a
 * signal.
 */
export interface Matches {
  targets: Target[];
  total: number;
  /** Says which frames were not searched, so that there may be more. */
  note?: string;
}

export interface PageView {
  /** The tree that snapshots, searches and Markdown are all made from. */
  capture: Capturer;
  /** The main frame's. */
  document(): Promise<PageDocument>;
  /** The document that a frame element shows now. */
  inside(frame: PageElement): Promise<PageDocument | undefined>;
  refs: Refs;
  /** The documents of all its frames, as far as they are known without a round trip. */
  documents(): PageDocument[];
  snapshot(viewer: Viewer, options?: SnapshotOptions): Promise<string>;
  /** What changed since this seat last saw the tab. With `scrolled`, also what came into view. */
  changes(viewer: Viewer, options?: { scrolled?: boolean }): Promise<Changes>;
  /** The seat may be in a new conversation, so its next page is shown with nothing left out as already told. */
  startOver(seat: string): void;
  /** The seat's next diff need not tell it that the field holds this value. */
  noteFilled(seat: string, field: PageElement, value: string): void;
  /** How often `changes` has been asked, which every action does: it tells a reader that the page may differ. */
  looks(): number;
  /**
   * Exactly one element; a selector or a locator is waited for. Throws `stale_ref`, `not_found`, or `invalid_argument` for a bad
   * selector or several matches, which it lists. `details.dom_snapshot` holds the nearest candidates.
   */
  resolve(query: Query, options: { signal: AbortSignal; waitMs?: number }): Promise<Target>;
  /** The present matches in every frame, hidden ones too: the first `limit`, and how many there are. */
  resolveAll(query: Query, limit: number): Promise<Matches>;
  /** The control at a point of the viewport, or else the plain element there. */
  at(point: Point): Promise<Target | undefined>;
  /** Nothing when only the body has the focus. */
  focused(): Promise<Target | undefined>;
  /** The elements most like what the query asks for: snapshot lines, fenced and bounded. */
  candidates(query: Query): Promise<string>;
  /**
   * Whether any frame shows this text, ignoring case and runs of white space. Undefined if that depends on a frame that
   * does not answer.
   */
  showsText(text: string): Promise<boolean | undefined>;
  /** Runs a helper in the main frame. Throws `unavailable` if the document goes away meanwhile. */
  call: CallFrameHelper;
}

export interface PageViews {
  /** Call it as soon as a tab opens: from then on, what is typed into its password fields is masked. */
  of(page: Page): PageView;
  /** Hands the masker what is half typed into secret fields. Free of round trips. */
  rememberTypedSecrets(): void;
  /** Call it as each command starts on a tab. What the command then says is masked with the secrets of that tab's sites. */
  beginCall(page: Page): void;
  /** Whose text the tab shows, in any of its frames. */
  addressesIn(page: Page): string[];
  /** Of every open tab. */
  documents(): PageDocument[];
  onDocument(listener: (document: PageDocument) => void): void;
  separation: Separation;
  /** Listeners are called for each click and each filled field, whoever did it. */
  onTouch(listener: (touch: Touch, page: Page) => void): void;
  /** Hears of what a person does in an open takeover, with values. */
  onGesture(listener: (gesture: Gesture, document: PageDocument) => void): void;
}
