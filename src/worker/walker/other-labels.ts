// What policy needs to know of a target besides its accessible name.
import { roleAndName } from './describe.ts';
import { fieldsOf, formOf } from './forms.ts';
import { textPieces, tidy, visibleText } from './text.ts';
import { allRoots, closest, matches, parentOf } from './tree.ts';

const MAX_LABEL = 200;
const MAX_LABEL_PIECES = 12;
const MAX_BUTTONS = 30;
const BUTTONS =
  'button, input[type=button], input[type=submit], input[type=image], [role=button], [onclick], a[href="#"], a[href^="javascript:"]';

const generatedText = (element: Element) =>
  ['::before', '::after'].map((pseudo) => /^"(.*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1] ?? '');

/** The words that a person sees on the element, which `aria-label` may contradict. */
function shownLabelsOf(element: Element): string[] {
  // The text of a whole region, or of an editor, is no label.
  if (textPieces(element, MAX_LABEL_PIECES).length >= MAX_LABEL_PIECES) return [];
  const text = (element as HTMLElement).isContentEditable ? '' : visibleText(element);
  const { labels } = element as Partial<HTMLInputElement>;
  const pictures = [element, ...element.querySelectorAll('img')].map((picture) => picture.getAttribute('alt'));
  const hints = ['title', 'placeholder'].map((name) => element.getAttribute(name));
  const all = [text, ...[...(labels ?? [])].map(visibleText), ...generatedText(element), ...pictures, ...hints];
  return [...new Set(all.map((label) => tidy(label ?? '').slice(0, MAX_LABEL)))].filter(Boolean);
}

const buttonsIn = (scope: Element) =>
  allRoots(scope).flatMap((root) => [...root.querySelectorAll(BUTTONS)].filter((button) => button.checkVisibility()));

/**
 * The names of the buttons that a page's script may press when Enter is pressed in this field: those of its form, or
 * else of the nearest element around it that has any.
 */
function buttonNamesAround(field: Element): string[] {
  const form = formOf(field);
  const scope = closest(form ?? parentOf(field), (outer) => buttonsIn(outer).length > 0);
  const linked = form ? fieldsOf(form).filter((control) => matches(control, BUTTONS)) : [];
  const buttons = [...new Set([...linked, ...(scope ? buttonsIn(scope) : [])])].slice(0, MAX_BUTTONS);
  return [...new Set(buttons.flatMap((button) => [roleAndName(button).name, ...shownLabelsOf(button)]))].filter(
    Boolean,
  );
}

export const otherLabels = (element: Element, withButtons: boolean) => ({
  shown: shownLabelsOf(element),
  buttons: withButtons ? buttonNamesAround(element) : [],
});
