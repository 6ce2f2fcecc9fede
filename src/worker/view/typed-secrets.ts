import type { Masker } from '../masking.ts';
import type { TypedSecret } from '../walker/model.ts';
import type { PageDocument } from './documents.ts';

interface Draft {
  document: PageDocument;
  value: string;
  /** Takes back the earlier state of the field that the masker was given. */
  withdraw?: () => void;
}

/** Typing adds to a value or takes one character off. Any other change means that the page or a paste replaced it. */
const continues = (before: string, value: string) =>
  value.startsWith(before) ||
  (Math.abs(value.length - before.length) === 1 && (value[0] === before[0] || value.at(-1) === before.at(-1)));

/** Holds what is being typed into password fields, so that the masker keeps whole values and no prefix. */
export function createTypedSecrets(masker: Masker) {
  const drafts = new Map<string, Draft>();

  function finish(key: string, { value, withdraw }: Draft): void {
    masker.remember(value);
    withdraw?.();
    drafts.delete(key);
  }

  return {
    note(document: PageDocument, { field, value, done }: TypedSecret): void {
      const key = `${document.key}:${field}`;
      const before = drafts.get(key);
      if (before && !continues(before.value, value)) finish(key, before);
      const draft = Object.assign(drafts.get(key) ?? { document }, { value });
      if (done) finish(key, draft);
      else drafts.set(key, draft);
    },

    /** Masks every draft as it stands. Those of a document that has gone are final. */
    settle(gone?: PageDocument): void {
      for (const [key, draft] of drafts) {
        if (draft.document === gone) finish(key, draft);
        else if (!gone) {
          draft.withdraw?.();
          draft.withdraw = masker.rememberForNow(draft.value);
        }
      }
    },
  };
}
