import { closest } from './tree.ts';

export function formOf(element: Element): HTMLFormElement | undefined {
  const { form } = element as Partial<HTMLInputElement>;
  if (form instanceof HTMLFormElement) return form;
  return closest(element, (outer) => outer instanceof HTMLFormElement) as HTMLFormElement | undefined;
}

/** By `form` of each field, because a field named "elements" hides the form's own list. */
export function fieldsOf(form: HTMLFormElement): Element[] {
  const root = form.getRootNode() as Document | ShadowRoot;
  return [...root.querySelectorAll<HTMLInputElement>('button, input, select, textarea')].filter((f) => f.form === form);
}
