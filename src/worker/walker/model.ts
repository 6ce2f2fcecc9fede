// What the walker tells the worker. Plain JSON.

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface PageNode {
  /** An ARIA role, or `text`, `clickable`, `scrollable`, `iframe`, or `gap` for elements that were not walked. */
  role: string;
  /** Names the element within its document; for text, the element around it. */
  id: number;
  /** Worth a ref. */
  target?: true;
  name?: string;
  value?: string;
  /** Such as `checked` or `level=2`. */
  states?: string[];
  focused?: true;
  url?: string;
  options?: string[];
  /** Columns and rows of a cell that covers more than one. */
  span?: [number, number];
  /** A row's `aria-rowindex`, or a cell's `aria-colindex`. */
  index?: number;
  /** A cell's text with its white space, where the page shows that. */
  preformatted?: string;
  /** A row that is grouped with its table's header. */
  inHeader?: true;
  /** How many columns a table says that it has. */
  columns?: number;
  /** A table that draws only the columns in view, and does not say how many it has. */
  sparseAcross?: true;
  /** Stands for the element that holds this row, item or card, so that a move to another can be told. */
  holder?: number;
  box?: Box;
  /** Outside the viewport, or scrolled out of its scroller. */
  away?: true;
  /** Transparent or out of sight for now, though a person may come to see or use it. */
  unseen?: true;
  /** A canvas, or a large picture with no name: its words do not tell what it shows. */
  picture?: true;
  /** Inert, or behind a modal dialog. */
  blocked?: true;
  /** In a part of a large page that a walk skips while it is out of view. */
  sampled?: true;
  /** Changed since the walk that `since` names. Known only on such a page. */
  touched?: true;
  /** A scroller that draws only what is in view. */
  sparse?: true;
  /** Goes on in the line of the node before it. */
  inline?: true;
  /** How many elements a gap stands for; `name` is then their role. A numbered list's first number; a grid's rows. */
  count?: number;
  children?: PageNode[];
}

export interface WalkOptions {
  /** The id of the element to start from, in place of the whole document. */
  root?: number;
  /** `whole` skips nothing; `brief` skips what a reply to an action has no room for. Otherwise only a huge page is cut. */
  extent?: 'whole' | 'brief';
  /** Keep what Markdown needs: lists, quotations, code, and the text of links and headings. */
  prose?: boolean;
  /** If true, only custom elements are probed: the reader has no use for click handlers. */
  withoutHandlers?: boolean;
  /** Only the words that are drawn, and frames. */
  textOnly?: boolean;
  boxes?: boolean;
  /** The `tick` of an earlier walk. */
  since?: number;
  /** Look again for closed roots and click handlers on elements that had none. */
  probeAgain?: boolean;
  /** If true, a vast document is not walked, and answers with the gists of its lists' items. */
  skim?: boolean;
  /** After a skim: the places of the items to walk. The others are skipped. */
  shortlist?: number[];
}

/** For each item of a vast document's lists: its text, and its elements' roles, states, values and attributes. */
export interface Gists {
  texts: string[];
  extras: string[];
}

export interface Walk {
  nodes: PageNode[];
  tick: number;
  /** Elements were met that may hide a closed root or a click handler. */
  unprobed: boolean;
  /** Ids whose elements no longer exist. */
  collected: number[];
  /** How many items each long list holds, by the list's id. */
  listSizes: Record<number, number>;
  /** A list that the window scrolls draws only what is in view. */
  sparse: boolean;
  contentType: string;
}

export interface Description {
  id: number;
  role: string;
  name: string;
  secret: boolean;
  visible: boolean;
  box: Box;
  url: string;
  /** All that gives the element its meaning. The worker hashes it; it may hold secrets. */
  meaning: string;
  /** It may be the host of a closed root that has not been looked for. */
  unprobed?: boolean;
}

/**
 * Where a secret came from, from the least guarded to the most:
 *
 * - `field`: an agent or the page put it into a password, code or card field.
 * - `private`: a person typed it in private, into any other field.
 * - `credential`: a person typed it into a password, code or card field.
 * - `stored`: it came from the secret store.
 */
export const SECRET_KINDS = ['field', 'private', 'credential', 'stored'] as const;
export type SecretKind = (typeof SECRET_KINDS)[number];

/** What a secret field holds. It is `done` once the field has been left or its form sent. */
export interface TypedSecret {
  field: number;
  value: string;
  kind: SecretKind;
  done: boolean;
}

/** What a walker needs to know to hide its document's secrets. */
export interface SecretsUpdate {
  takeover: 'none' | 'open' | 'private';
  /** An agent's code may be listening in this tab. */
  exposed: boolean;
  /** Those of the document's own site. */
  secrets: { value: string; kind: SecretKind }[];
}

/** Why an id no longer names an element. */
export type Staleness = 'removed' | 'reused';

export type WalkerCall = [name: string, args: unknown[]];

export type RpcResult = { value: unknown } | { stale: Staleness } | { invalid: string } | { thrown: string };

/** A field that was changed since its document loaded, with what is needed to find it again after a reload. */
export interface SavedField {
  /** For a reply, such as `textbox "City"`. */
  name: string;
  kind: string;
  place: string;
  /** Its index among the `alike` fields of its kind. */
  index: number;
  alike: number;
  /** Absent for a secret, a chosen file, and an editor that cannot be read whole. */
  content?: string;
}

export interface SavedScroll {
  path: string;
  left: number;
  top: number;
}

export interface DocumentState {
  url: string;
  isTop: boolean;
  fields: SavedField[];
  scrolls: SavedScroll[];
  /** The items of sessionStorage; null if they are too large to keep. */
  storage: [name: string, value: string][] | null;
  /** Whether something other than a field was pressed. */
  operated: boolean;
}
