// Pages reuse one dialog for many records, so a ref to its Yes button must not survive into the next showing.
import { withoutClocks } from './clocks.ts';
import { textPieces, tidy } from './text.ts';

const DIALOGS = 'dialog, [role=dialog], [role=alertdialog]';
const MAX_PIECES = 40;

interface Showing {
  number: number;
  words: string;
  closed: boolean;
}

const showings = new WeakMap<Element, Showing>();
const open = new Set<Element>();

const isShown = (dialog: Element) => dialog.checkVisibility({ visibilityProperty: true });

function wordsOf(dialog: Element): string {
  const values = [...dialog.querySelectorAll('input')].slice(0, MAX_PIECES).map((field) => field.value);
  return [withoutClocks(tidy(textPieces(dialog, MAX_PIECES).reduce((all, { data }) => all + data, ''))), values].join();
}

/** Call it before each walk. While a dialog stays open it may say what it likes, such as that a field is wrong. */
export function noteDialogs(): void {
  for (const dialog of open) {
    const showing = showings.get(dialog);
    if (showing && isShown(dialog)) showing.words = wordsOf(dialog);
    else if (showing && open.delete(dialog)) showing.closed = true;
  }
}

/** Rises when the dialog around an element has closed and comes back saying something else. 0 outside dialogs. */
export function dialogGeneration(element: Element): number {
  // A form's field may be named `closest`.
  const dialog = Element.prototype.closest.call(element, DIALOGS);
  if (!dialog) return 0;
  const showing = showings.get(dialog) ?? { number: 0, words: '', closed: true };
  showings.set(dialog, showing);
  if (showing.closed && isShown(dialog)) {
    const words = wordsOf(dialog);
    if (showing.words && words !== showing.words) showing.number++;
    Object.assign(showing, { words, closed: false });
    open.add(dialog);
  }
  return showing.number;
}
