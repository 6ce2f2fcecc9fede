// Runs axe-core, which the worker loads into this world on first use. A page's CSP does not apply here, and the page
// can neither see axe nor change the built-ins that it relies on.
import type Axe from 'axe-core';
import { elementOf, idOf } from '../identity.ts';
import { shadowRootOf } from '../tree.ts';

declare const axe: typeof Axe;

/** The elements of the latest audit. A result names one as `document:index`. */
let audited: WeakRef<Element>[] = [];

/** Undefined until axe is loaded. Otherwise all that an audit can be narrowed to. */
export function prepareAudit(): { version: string; rules: { id: string; tags: string[] }[] } | undefined {
  // Without this test, an element with the id "axe" would pass for it.
  if (!Object.hasOwn(globalThis, 'axe')) return undefined;
  // It would otherwise take orders from other frames, and answer them.
  axe.frameMessenger({ open: () => {}, post: () => false });
  // Markup can hold a field's value.
  axe.configure({ noHtml: true });
  return { version: axe.version, rules: axe.getRules().map(({ ruleId, tags }) => ({ id: ruleId, tags })) };
}

/** axe finds roots by `shadowRoot`, so meanwhile that gives the closed ones too, in this world alone. */
async function withClosedRoots<T>(work: () => Promise<T>): Promise<T> {
  const own = Object.getOwnPropertyDescriptor(Element.prototype, 'shadowRoot') ?? {};
  let inside = false;
  function get(this: Element) {
    if (inside) return own.get?.call(this);
    inside = true;
    try {
      return shadowRootOf(this) ?? null;
    } finally {
      inside = false;
    }
  }
  Object.defineProperty(Element.prototype, 'shadowRoot', { ...own, get });
  try {
    return await work();
  } finally {
    Object.defineProperty(Element.prototype, 'shadowRoot', own);
  }
}

/** `scope` is an element's id, what the frame's parent has said of it, or null for the whole page. */
export function auditDocument(key: number, scope: number | Axe.FrameContextObject | null, options: Axe.RunOptions) {
  const context = typeof scope === 'number' ? elementOf(scope) : (scope ?? document);
  const indexes = new Map<Element, number>();
  audited = [];
  axe.utils.nodeSerializer.update<Axe.SerialDqElement>({
    toSpec({ element, ancestry, nodeIndexes }) {
      const index = indexes.get(element) ?? audited.push(new WeakRef(element)) - 1;
      indexes.set(element, index);
      return { selector: [`${key}:${index}`], source: '', xpath: [], ancestry, nodeIndexes };
    },
    mergeSpecs: (inner, frame) => ({
      ...inner,
      ancestry: [...frame.ancestry, ...inner.ancestry],
      nodeIndexes: [...frame.nodeIndexes, ...inner.nodeIndexes],
    }),
  });
  return withClosedRoots(async () => {
    // An audit that was stopped at its deadline has left its state behind.
    axe.teardown();
    Object.assign(axe, { _running: false });
    const frames = axe.utils.getFrameContexts(context).map(({ frameSelector, frameContext }) => {
      const frame = axe.utils.shadowSelect(frameSelector);
      return { id: frame && idOf(frame), context: frameContext };
    });
    return { frames, partial: await axe.runPartial(context, options).finally(() => indexes.clear()) };
  });
}

function problemOf({ any, all, none }: Axe.NodeResult): string {
  // Each of `any` is a way to mend it, and a list of several says no more than the rule's own help.
  return [...all, ...none, ...(any.length === 1 ? any : [])].map(({ message }) => message).join('; ');
}

/** Some rules judge all frames together. `partials` are in the order of a depth-first walk. */
export async function finishAudit(partials: Axe.PartialResults, options: Axe.RunOptions) {
  const { violations, incomplete, passes } = await axe.finishRun(partials, options);
  const plain = (results: Axe.Result[]) =>
    results.map(({ id, impact, help, nodes }) => ({
      rule: id,
      impact: impact ?? 'minor',
      help,
      nodes: nodes.map((node) => ({ element: String(node.target.at(-1)), problem: problemOf(node) })),
    }));
  const unsettled = new Set([...violations, ...incomplete].map(({ id }) => id));
  const passedRules = passes.filter(({ id }) => !unsettled.has(id)).length;
  return { violations: plain(violations), undecided: plain(incomplete), passedRules };
}

/** The ids of these elements of the latest audit; null for one that has gone. */
export const auditedElements = (indexes: number[]) =>
  indexes.map((index) => {
    const element = audited[index]?.deref();
    return element?.isConnected ? idOf(element) : null;
  });
