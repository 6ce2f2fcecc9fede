// What an editor holds, as far as the page draws it.
import { isEditingHost } from '../roles.ts';
import { closest, parentOf } from '../tree.ts';
import { type Drawing, isSpacer, joinLines, linesInHost, linesOnSurface } from './drawn-lines.ts';
import { editableText } from './editable-text.ts';
import { editContextOf, hiddenInputsIn, isHiddenInput, isMonospaced, isTerminal, surfaceOf } from './hidden-inputs.ts';
import { type EditorViewport, viewportAround } from './viewport.ts';

export interface EditorValue {
  text: string;
  /** The editor draws only the lines near the view. */
  partial: boolean;
}

/** Less blank room than this above or below the text of a contenteditable element is taken for a margin. */
const MARGIN_PX = 100;
const STRUCTURE = 'a[href], h1, h2, h3, h4, h5, h6, li, table, img[src], blockquote, pre';

export const isEditor = (element: Element) =>
  isEditingHost(element) || (isHiddenInput(element) && !isTerminal(element));

/** In code, every space counts, and the editor may add brackets and indentation to what is typed. */
export const holdsCode = (editor: Element) =>
  isHiddenInput(editor) || isMonospaced(editor) || getComputedStyle(editor).whiteSpace === 'pre';

/** Such an editor is read as Markdown, and any other verbatim. */
export const holdsDocument = (editor: Element) => !holdsCode(editor) && editor.querySelector(STRUCTURE) !== null;

const drawsElsewhere = (editor: Element) => isHiddenInput(editor) && surfaceOf(editor) !== editor;

export function drawingOf(editor: Element): Drawing {
  if (!drawsElsewhere(editor)) return { lines: linesInHost(editor), gutter: [] };
  const surface = surfaceOf(editor);
  return surface ? linesOnSurface(surface, editor) : { lines: [], gutter: [] };
}

export function viewportOfEditor(editor: Element, { lines }: Drawing): EditorViewport {
  const line = lines[0]?.element;
  if (!line || !drawsElsewhere(editor)) return viewportAround(editor);
  const surface = surfaceOf(editor);
  const holdsAll = (outer: Element) => lines.every(({ element }) => outer.contains(element));
  return viewportAround(closest(line === surface ? line : parentOf(line), holdsAll) ?? line, surface);
}

/** Room is kept for lines that are not there, and it lies out of view. */
function hostIsPartial(host: Element): boolean {
  const { firstElementChild: first, lastElementChild: last } = host;
  if (!first || !last) return false;
  if ([...host.children].some(isSpacer) && holdsCode(host)) return true;
  const range = new Range();
  range.setStart(host, Number(isSpacer(first)));
  range.setEnd(host, host.childNodes.length - Number(isSpacer(last)));
  const drawn = range.getBoundingClientRect();
  const top = host.getBoundingClientRect().top - host.scrollTop;
  const [above, below] = [drawn.top - top, top + host.scrollHeight - drawn.bottom];
  if (above < MARGIN_PX && below < MARGIN_PX) return false;
  const view = viewportAround(host).edges();
  if (above >= MARGIN_PX && drawn.top <= view.top + 1) return true;
  // Some editors let the last line scroll to the top, and some are as tall as a sheet of paper.
  const { paddingBottom, minHeight } = getComputedStyle(host);
  const scrollsPastEnd =
    Number.parseFloat(paddingBottom) <= view.bottom - view.top && below - Number.parseFloat(paddingBottom) < MARGIN_PX;
  const fillsView = drawn.height >= view.bottom - view.top;
  return below >= MARGIN_PX && fillsView && !scrollsPastEnd && !(Number.parseFloat(minHeight) >= host.clientHeight - 1);
}

function surfaceIsPartial(editor: Element, drawing: Drawing): boolean {
  const [first, last] = [drawing.lines[0], drawing.lines.at(-1)];
  const surface = surfaceOf(editor)?.getBoundingClientRect();
  if (!first || !last || !surface || first === last) return false;
  if (drawing.folded) return true;
  const viewport = viewportOfEditor(editor, drawing);
  const view = viewport.edges();
  const ownsViewport = surfaceOf(editor)?.contains(viewport.element);
  const padding = Number.parseFloat(getComputedStyle(viewport.element).paddingBottom);
  const top = ownsViewport ? view.top - viewport.offset() : surface.top;
  const bottom = ownsViewport ? top + viewport.contentHeight() - padding : surface.bottom;
  const line = Math.min(first.bottom - first.top, last.bottom - last.top);
  if (first.top - top >= line * 0.9 && first.top <= view.top + 1) return true;
  // A scroll bar may lie over the last line's place.
  return bottom - last.bottom >= line && last.bottom >= view.bottom - padding - line;
}

/** Nothing for an element that is no editor, or for one that draws its text where it cannot be read. */
export function editorValue(element: Element): EditorValue | undefined {
  if (!isEditor(element)) return undefined;
  if (!drawsElsewhere(element)) {
    const text = editableText(element) || (editContextOf(element)?.text ?? '');
    return { text, partial: hostIsPartial(element) };
  }
  const drawing = drawingOf(element);
  if (drawing.lines.length === 0) return undefined;
  return { text: joinLines(drawing.lines), partial: surfaceIsPartial(element, drawing) };
}

/** The lines and line numbers that a snapshot shows as an editor's value, and so not again as text. */
export function drawnByEditors(root: ParentNode): Set<Element> {
  const drawings = hiddenInputsIn(root)
    .filter((collector) => !isTerminal(collector) && drawsElsewhere(collector))
    .map(drawingOf);
  return new Set(drawings.flatMap(({ lines, gutter }) => [...lines.map(({ element }) => element), ...gutter]));
}
