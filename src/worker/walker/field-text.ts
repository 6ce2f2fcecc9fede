import { isMonospaced } from './editors/hidden-inputs.ts';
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
 * Identifies text that only displays a field's value: an editor's lines, a combobox's chips and options. Editing
 * changes that text, but the row is still the same record.
 */
export function fieldTextTest(row: Element): ((piece: Text) => boolean) | undefined {
  const fields = [...row.querySelectorAll('textarea, input[role=combobox]')];
  if (fields.length === 0) return undefined;
  const widgets = fields.filter((field) => field.localName === 'input').map((field) => widgetOf(field, row));
  const hasEditor = widgets.length < fields.length;
  return ({ parentElement: parent }) =>
    !!parent &&
    (widgets.some((widget) => widget.contains(parent)) ||
      (hasEditor && (isMonospaced(parent) || parent.closest('[aria-hidden=true]') !== null)));
}
