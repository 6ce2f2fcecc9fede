/** What actions run on one element, through `Target.call`. Arguments and results are JSON; a result may be a promise. */
export const elementHelpers = {
  tagName: (element: Element) => element.localName,
};

/** What actions run on a document, through `PageView.call` and `Target.callInFrame`. */
export const frameHelpers = {
  readyState: () => document.readyState,
};
