import { isMonospaced } from './editors/collectors.ts';
import { closest, parentOf } from './tree.ts';

const SAME_WIDTH_PX = 8;

const widthOf = (element: Element) => element.getBoundingClientRect().width;

/** The box with a border that a page draws around a combobox's input, or its wrapper if that is no wider. */
function widgetOf(combobox: Element, row: Element): Element {
  const isFramed = (outer: Element) => outer === row || getComputedStyle(outer).borderBottomWidth !== '0px';
  const frame = closest(combobox, isFramed) ?? combobox;
  if (frame === combobox || frame === row) return combobox;
  // Its list and its messages for screen readers hang beside the frame.
  const wrapper = parentOf(frame) ?? frame;
  return widthOf(wrapper) <= widthOf(frame) + SAME_WIDTH_PX && !wrapper.matches('li, td') ? wrapper : frame;
}

/**
 * Tells the text that only shows what a field of the row holds: an editor's lines, a combobox's chips and options. Such
 * text changes with an edit, and the row is the same record still.
 */
export function fieldTextIn(row: Element): ((piece: Text) => boolean) | undefined {
  const fields = [...row.querySelectorAll('textarea, input[role=combobox]')];
  if (fields.length === 0) return undefined;
  const widgets = fields.filter((field) => field.localName === 'input').map((field) => widgetOf(field, row));
  const hasEditor = widgets.length < fields.length;
  return ({ parentElement: parent }) =>
    !!parent &&
    (widgets.some((widget) => widget.contains(parent)) ||
      (hasEditor && (isMonospaced(parent) || parent.closest('[aria-hidden=true]') !== null)));
}
