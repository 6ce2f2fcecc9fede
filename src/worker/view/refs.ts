import type { PageDocument, PageElement } from './documents.ts';

/** Numbers go only to elements that an agent is shown, which keeps them short. None is given twice. */
export interface Refs {
  of(element: PageElement & { role?: string; name?: string }): string;
  /** What a recent ref was called, for finding its successor once it is stale. */
  labelOf(ref: string): string | undefined;
  /** `unknown` for a number that has never been given out. */
  lookUp(ref: string): PageElement | 'stale' | 'unknown';
  forget(document: PageDocument, ids?: Iterable<number>): void;
}

const LABELS_KEPT = 2000;

/** The ref in `e12`, `ref=e12`, `@e12` or a whole line of a snapshot. */
export function refIn(text: string): string | undefined {
  const bare = /^\s*(?:@|(?:aria-)?ref=|f\d+)?(e\d+)\s*$/.exec(text);
  return (bare ?? /^(?:[a-z]+ (?:".*" )?)?\[ref=(e\d+)\]/.exec(text))?.[1];
}

export function createRefs(counter: { next: number }): Refs {
  const elements = new Map<number, PageElement>();
  const labels = new Map<string, string>();
  return {
    labelOf: (ref) => labels.get(ref),
    of({ document, id, role, name = '' }) {
      let number = document.refs.get(id);
      if (number === undefined) {
        number = counter.next++;
        if (!document.gone) elements.set(number, { document, id });
        document.refs.set(id, number);
        if (role) labels.set(`e${number}`, `${role} ${name.slice(0, 80)}`);
        labels.delete(`e${number - LABELS_KEPT}`);
      }
      return `e${number}`;
    },
    lookUp(ref) {
      const number = Number(ref.slice(1));
      return elements.get(number) ?? (number < counter.next ? 'stale' : 'unknown');
    },
    forget(document, ids = [...document.refs.keys()]) {
      for (const id of ids) {
        elements.delete(document.refs.get(id) ?? -1);
        document.refs.delete(id);
        document.frameIds.delete(id);
      }
    },
  };
}
