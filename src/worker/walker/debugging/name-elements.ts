import { roleAndName } from '../describe.ts';
import { findElement } from '../identity.ts';

/** Such as `button#pay` or `div.card`, by which a developer finds it in the source. */
function tagOf(element: Element): string {
  const attribute = (name: string) => Element.prototype.getAttribute.call(element, name)?.trim();
  const [id, className] = [attribute('id'), attribute('class')?.split(/\s/)[0]];
  return element.localName + (id ? `#${id}` : className ? `.${className}` : '').slice(0, 500);
}

/** Null for an element that has gone. */
export const nameElements = (ids: number[]) =>
  ids.map((id) => {
    const element = findElement(id);
    return element ? { ...roleAndName(element), tag: tagOf(element) } : null;
  });
