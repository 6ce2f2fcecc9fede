/** The browser's `test_id_attribute`, from the function that the worker wraps the walker in. */
declare const testIdAttribute: string;

const USUAL = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];

let preferred: string | undefined;

export const ownTestIdAttribute = () => testIdAttribute;

export const testIdAttributeOf = (element: Element) =>
  [preferred ?? testIdAttribute, ...USUAL].find((name) => element.getAttribute(name));

/** A saved locator names its attribute, so it is found in a browser that was given another one too. */
export function preferringAttribute<T>(name: string | undefined, find: () => T): T {
  preferred = name;
  try {
    return find();
  } finally {
    preferred = undefined;
  }
}
