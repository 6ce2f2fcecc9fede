import { joinLines } from './drawn-lines.ts';
import { rangeOfText } from './editable-text.ts';
import { drawingOf, type EditorValue, editorValue, viewportOfEditor } from './editor.ts';
import { afterNextFrame, type EditorViewport } from './viewport.ts';

/** How many frames an editor gets to draw the lines that a scroll has brought into view. */
const DRAWING_FRAMES = 10;

/** The last line read is the editor's last if there is blank room below it, or nothing further to scroll to. */
function showsEnd(viewport: EditorViewport, last: { top: number; bottom: number }): boolean {
  const { top, bottom } = viewport.edges();
  const viewEnd = viewport.offset() + bottom - top;
  const line = last.bottom - last.top;
  return viewEnd > last.bottom + line || viewEnd > viewport.contentHeight() - line;
}

/**
 * Reads an editor that draws only some lines, without touching its focus, caret or text.
 *
 * 1. It is scrolled to its top, and then each time to the last line that it has drawn.
 * 2. A line is known by its distance from the top of the text, so lines that repeat are all kept, once each.
 * 3. The end is reached when a scroll brings no more lines. The result is partial if time ran out before that, or if
 *    there was a hole between two steps.
 *
 * With `isEnough` it stops as soon as that is true, and stays there. Otherwise it scrolls back.
 */
async function scrollThrough(editor: Element, budgetMs: number, isEnough?: () => boolean): Promise<EditorValue> {
  const giveUpAt = performance.now() + budgetMs;
  const viewport = viewportOfEditor(editor, drawingOf(editor));
  const startedAt = viewport.offset();
  const lines: { text: string; continues?: boolean }[] = [];
  let last: { top: number; bottom: number } | undefined;
  let partial = false;

  function takeNewLines(): boolean {
    const drawing = drawingOf(editor);
    const origin = viewport.edges().top - viewport.offset();
    const fresh = drawing.lines.filter(({ top, bottom }) => !last || (top + bottom) / 2 - origin > last.bottom);
    const [first, final] = [fresh[0], fresh.at(-1)];
    if (!first || !final) return false;
    partial ||= !!drawing.folded || (!!last && first.top - origin - last.bottom > first.bottom - first.top);
    lines.push(...fresh);
    last = { top: final.top - origin, bottom: final.bottom - origin };
    return true;
  }

  const fillsView = () => (drawingOf(editor).lines[0]?.top ?? 0) < viewport.edges().bottom;
  await viewport.scrollTo(0);
  for (let frames = 0; frames < DRAWING_FRAMES && !fillsView(); frames++) await afterNextFrame();
  for (let idle = 0; idle < DRAWING_FRAMES; ) {
    if (isEnough?.()) return { text: '', partial: true };
    if (performance.now() > giveUpAt) {
      partial = true;
      break;
    }
    idle = takeNewLines() ? 0 : idle + 1;
    const { top, bottom } = viewport.edges();
    if (idle === 0 && last) await viewport.scrollTo(last.top - (bottom - top) / 10);
    else await afterNextFrame();
  }
  partial ||= !last || !showsEnd(viewport, last);
  await viewport.scrollTo(startedAt);
  return { text: joinLines(lines), partial };
}

export async function wholeText(editor: Element, budgetMs: number): Promise<EditorValue | undefined> {
  const drawn = editorValue(editor);
  return drawn?.partial ? scrollThrough(editor, budgetMs) : drawn;
}

/** Finds `part` in a contenteditable element, scrolling until it is drawn. */
export async function revealText(host: Element, part: string, budgetMs: number): Promise<Range | undefined> {
  const find = () => rangeOfText(host, part);
  if (!find() && editorValue(host)?.partial) await scrollThrough(host, budgetMs, () => find() !== undefined);
  return find();
}
