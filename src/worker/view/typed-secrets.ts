import type { KnownSecrets, Secret } from '../secrets/known-secrets.ts';
import type { TypedSecret } from '../walker/model.ts';
import type { PageDocument } from './documents.ts';

interface Draft {
  document: PageDocument;
  secret: Secret;
  /** The earlier state of the field that is being masked, and the function that takes it back. */
  masked?: { value: string; withdraw(): void };
}

/** Typing adds to a value or takes one character off. Any other change means that the page or a paste replaced it. */
const continues = (before: string, value: string) =>
  value.startsWith(before) ||
  (Math.abs(value.length - before.length) === 1 && (value[0] === before[0] || value.at(-1) === before.at(-1)));

/** Holds what is being typed into secret fields, so that whole values are remembered and no prefix is. */
export function createTypedSecrets(secrets: Pick<KnownSecrets, 'add' | 'addDraft'>) {
  const drafts = new Map<string, Draft>();

  function finish(key: string, { secret, masked }: Draft): void {
    secrets.add(secret);
    masked?.withdraw();
    drafts.delete(key);
  }

  return {
    note(document: PageDocument, { field, value, kind, done }: TypedSecret): void {
      const key = `${document.key}:${field}`;
      const before = drafts.get(key);
      if (before && !continues(before.secret.value, value)) finish(key, before);
      const draft = { ...drafts.get(key), document, secret: { value, kind, site: document.site } };
      if (done) finish(key, draft);
      else drafts.set(key, draft);
    },

    /** Masks every draft as it stands. */
    settle(): void {
      for (const draft of drafts.values()) {
        const { secret, masked } = draft;
        if (masked?.value === secret.value) continue;
        masked?.withdraw();
        draft.masked = { value: secret.value, withdraw: secrets.addDraft(secret) };
      }
    },

    /** The drafts of a document that has gone are final. */
    finishIn(gone: PageDocument): void {
      for (const [key, draft] of drafts) if (draft.document === gone) finish(key, draft);
    },
  };
}
