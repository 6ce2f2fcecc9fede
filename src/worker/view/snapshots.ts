import { fenceEscaped } from '../../base/untrusted.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import { choose, print } from './budget.ts';
import type { Capture, Capturer } from './capture.ts';
import { type Comparison, compare, identityOf } from './compare.ts';
import { diff, type Known } from './diff.ts';
import { ask, elementKey, type PageDocument, type PageElement } from './documents.ts';
import type { Filled } from './echoes.ts';
import { foldKnownLists, type KnownLists, rememberLists } from './known-lists.ts';
import { countOf, type Line, toLines } from './lines.ts';
import type { Changes, SnapshotOptions, Viewer } from './page-view.ts';
import type { Refs } from './refs.ts';
import { FOLD_NOTE, foldSurroundings, type Surroundings, surroundingsOf } from './surroundings.ts';
import { whyUnread } from './unread-frames.ts';
import { SPARSE_NOTE } from './virtual-list.ts';

const MAX_SEATS = 16;
/** For the fence and the note on what was cut. */
const FRAMING_TOKENS = 50;
const CUT_NOTE = 'Cut at each "…". Get more with browser_find, browser_scroll or browser_read.';
const PICTURE_NOTE = 'Only browser_take_screenshot tells what a canvas or an unnamed img shows.';
const PDF_NOTE = 'This is a PDF. browser_read gives its text.';

interface Sight extends Known {
  top: PageDocument;
  ticks: Capture['ticks'];
  listSizes: Capture['listSizes'];
}

/** What a seat remembers between snapshots and across pages, until it navigates to an address. */
interface Trail {
  filled: Filled;
  /** Of the last page that it saw, once that is gone. */
  surroundings?: Surroundings;
  lists: KnownLists;
  knowsFolding?: boolean;
  /** It has opened an address, and has yet to look. */
  fresh?: boolean;
}

interface Deps {
  capture: Capturer;
  refs: Refs;
  limits: Pick<WorkerSpec['limits'], 'actionTokens' | 'snapshotTokens'>;
}

/** Whole snapshots and diffs of one tab, and what each seat has seen of it. */
export function createSnapshots({ capture, refs, limits }: Deps) {
  const sights = new Map<string, Sight>();
  const trails = new Map<string, Trail>();
  let looks = 0;

  function trailOf(seat: string): Trail {
    const trail = trails.get(seat) ?? { filled: new Map(), lists: new Map() };
    trails.delete(seat);
    trails.set(seat, trail);
    for (const oldest of trails.keys()) if (trails.size > MAX_SEATS) trails.delete(oldest);
    return trail;
  }

  function remember({ seat, signal }: Viewer, { top, ticks, listSizes }: Capture, known: Known): void {
    if (signal.aborted) return;
    Object.assign(trailOf(seat), { filled: new Map(), surroundings: undefined, fresh: false });
    sights.delete(seat);
    sights.set(seat, { ...known, top, ticks, listSizes });
    for (const oldest of sights.keys()) if (sights.size > MAX_SEATS) sights.delete(oldest);
  }

  /** Call it before the seat's sight is replaced by one that may lack its lists. */
  function keepLists(seat: string): void {
    const [sight, trail] = [sights.get(seat), trailOf(seat)];
    if (sight && !trail.fresh) rememberLists(sight.lines, sight.shown, trail.lists);
  }

  function show(captured: Capture, all: Line[], tokens: number, trail?: Trail): { text: string; shown: Set<Line> } {
    if (captured.contentType === 'application/pdf') return { text: PDF_NOTE, shown: new Set() };
    const lines = all.filter((line) => !line.node.blocked || holdsUsable(line));
    const shown = choose(lines, tokens - FRAMING_TOKENS);
    const cut = shown.size < lines.length || lines.some((line) => line.node.role === 'gap');
    const printed = foldSurroundings(lines, shown, (!trail?.fresh && trail?.surroundings) || new Map());
    const folds = foldKnownLists(printed.lines, (line) => shown.has(line), trail?.lists ?? new Map());
    const told = printed.lines.flatMap((line) => folds.get(line) ?? line);
    const notes = [
      trail && (printed.folds || folds.size > 0) && foldNoteOnce(trail),
      cut && CUT_NOTE,
      captured.sparse && SPARSE_NOTE,
      [...shown].some(showsPicture) && PICTURE_NOTE,
      lines.length < all.length && lines.some(isDialog) && 'The page behind the dialog is left out until it closes.',
    ];
    const printable = new Set([...printed.shown, ...[...folds.values()].flat()]);
    const body = lines.length > 0 ? fenceEscaped(print(told, printable, refs)) : 'The page shows nothing.';
    return { text: [body, ...notes].filter(Boolean).join('\n'), shown };
  }

  async function snapshot(viewer: Viewer, options: SnapshotOptions = {}): Promise<string> {
    const { target, depth, boxes, tokens = limits.snapshotTokens } = options;
    const whole = tokens === Number.POSITIVE_INFINITY;
    const captured = await capture({
      root: target?.element,
      boxes,
      extent: whole ? 'whole' : undefined,
      probeAgain: true,
    });
    const lines = toLines(captured.nodes, { depth, detailed: whole || target !== undefined, focus: true });
    const { text, shown } = show(captured, lines, tokens);
    if (target || whole || boxes) return text;
    const told = new Set([...shown].map(firstNode));
    const known = toLines(captured.nodes);
    keepLists(viewer.seat);
    remember(viewer, captured, {
      lines: known,
      shown: new Set(known.filter((line) => told.has(firstNode(line)))),
      owed: new Set(),
    });
    return text;
  }

  /** A walk of a large page leaves out much that is still there. */
  async function trulyRemoved(removed: Comparison['removed']): Promise<Comparison['removed']> {
    const documents = new Set(removed.flatMap(({ line: { node } }) => (node.sampled ? [node.document] : [])));
    const drawn = new Map<PageDocument, Set<number>>();
    for (const document of documents) {
      const ids = removed.filter(({ line }) => line.node.document === document).map(({ line }) => line.node.id);
      drawn.set(document, new Set(await ask(document, 'stillDrawn', ids).catch(() => [])));
    }
    return removed.filter(({ line: { node } }) => !node.sampled || !drawn.get(node.document)?.has(node.id));
  }

  async function changes(viewer: Viewer, { scrolled = false } = {}): Promise<Changes> {
    looks++;
    const sight = sights.get(viewer.seat);
    const captured = await capture({ extent: 'brief', since: sight?.ticks });
    const trail = trailOf(viewer.seat);
    const lines = toLines(captured.nodes);
    const comparison = sight?.top === captured.top ? compare(sight.lines, lines) : undefined;
    if (sight && comparison && (comparison.same.size + comparison.changed.size > 0 || lines.length === 0)) {
      comparison.removed = await trulyRemoved(outsideUnreadFrames(comparison.removed, lines));
      const tokens = limits.actionTokens - FRAMING_TOKENS;
      if (comparison.removed.some(({ line }) => line.inRun)) keepLists(viewer.seat);
      const { filled, lists } = trail;
      const {
        text: told,
        cut,
        folds,
        next,
      } = diff(sight, lines, comparison, { tokens, scrolled, refs, filled, lists });
      const text = [told, unreportedRemovals(sight, captured, comparison)].filter(Boolean).join('\n');
      remember(viewer, captured, next);
      if (!text) return { kind: 'none', text };
      const heading = scrolled ? 'Now in view:' : 'Changes:';
      const isNew = (line: Line) => !comparison.same.has(line) && !comparison.changed.has(line);
      const newPicture = [...next.shown].some((line) => isNew(line) && showsPicture(line));
      const notes = [folds && foldNoteOnce(trail), cut && CUT_NOTE, newPicture && PICTURE_NOTE];
      return { kind: 'diff', text: [heading, fenceEscaped(text), ...notes].filter(Boolean).join('\n') };
    }
    keepLists(viewer.seat);
    const { text, shown } = show(captured, lines, limits.actionTokens, trail);
    remember(viewer, captured, { lines, shown, owed: new Set() });
    return { kind: 'page', text };
  }

  function forget(document: PageDocument): void {
    for (const [seat, sight] of sights) {
      if (sight.top !== document) continue;
      trailOf(seat).surroundings = surroundingsOf(sight);
      keepLists(seat);
      sights.delete(seat);
    }
  }

  function startOver(seat: string): void {
    Object.assign(trailOf(seat), { fresh: true, knowsFolding: false, lists: new Map() });
  }

  function noteFilled(seat: string, field: PageElement, value: string): void {
    trailOf(seat).filled.set(elementKey(field), value);
  }

  return { snapshot, changes, forget, startOver, noteFilled, looks: () => looks };
}

function foldNoteOnce(trail: Trail): string | undefined {
  const isKnown = trail.knowsFolding;
  trail.knowsFolding = true;
  return isKnown ? undefined : FOLD_NOTE;
}

/** What a frame showed before it became unreadable may well be there still. */
function outsideUnreadFrames(removed: Comparison['removed'], lines: Line[]): Comparison['removed'] {
  const unread = new Set(lines.filter(({ node }) => whyUnread(node)).map(identityOf));
  const isInside = ({ parent }: Line): boolean => !!parent && (unread.has(identityOf(parent)) || isInside(parent));
  return removed.filter(({ line }) => !isInside(line));
}

/** Only part of a long list is walked, so its size is used to count the items that were removed from the rest. */
function unreportedRemovals(before: Sight, { listSizes }: Capture, { removed }: Comparison): string {
  const lost = Object.entries(listSizes).reduce(
    (sum, [id, size]) => sum + Math.max(0, (before.listSizes[Number(id)] ?? 0) - size),
    0,
  );
  const untold = lost - removed.filter(({ line }) => line.node.sampled && !line.parent?.node.sampled).length;
  return untold > 0 ? `- ${countOf(untold, 'listitem')} out of view` : '';
}

/** A phrase is made anew for each set of lines, but its parts are the same. */
const firstNode = ({ node }: Line) => (node.role === 'phrase' ? node.children?.[0] : node);

const showsPicture = ({ targets }: Line) => targets.some((node) => node.picture);

const isDialog = ({ node }: Line) => node.role === 'dialog' || node.role === 'alertdialog';

/** A modal dialog can sit inside the very part of the page that it blocks. */
const holdsUsable = ({ node }: { node: Line['node'] }): boolean =>
  node.children?.some((child) => !child.blocked || holdsUsable({ node: child })) ?? false;
