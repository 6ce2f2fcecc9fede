import type { Masker } from '../masking.ts';
import type { TypedSecret } from '../walker/model.ts';
import type { PageDocument } from './documents.ts';

/** Holds what is being typed into password fields, so that the masker gets whole values and not every prefix. */
export function createTypedSecrets(masker: Masker) {
  const drafts = new Map<string, { document: PageDocument; value: string }>();

  return {
    note(document: PageDocument, { field, value, done }: TypedSecret): void {
      const key = `${document.key}:${field}`;
      const before = drafts.get(key)?.value;
      // Typing changes the length by one. A fall by more means that the page took the value and emptied the field.
      if (before && before.length - value.length > 1) masker.remember(before);
      drafts.delete(key);
      if (done) masker.remember(value);
      else drafts.set(key, { document, value });
    },

    /** Takes the drafts of one document, or of all, as final. */
    settle(only?: PageDocument): void {
      for (const [key, { document, value }] of drafts) {
        if (only && document !== only) continue;
        masker.remember(value);
        drafts.delete(key);
      }
    },
  };
}
