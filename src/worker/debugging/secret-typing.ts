import type { PageDocument } from '../view/documents.ts';
import type { PageViews } from '../view/page-view.ts';

export interface TypedSecrets {
  /** The store or a person has typed one. */
  guarded: boolean;
  /** A password, code or card field has been filled, by anyone. */
  inField: boolean;
}

/** What has been typed since Chromium started. A document's memory can outlast it, for as long as its process lives. */
export function watchSecretTyping(views: PageViews): () => TypedSecrets {
  const documents = new Set<PageDocument>();
  const typed = { guarded: false, inField: false };

  function update(): TypedSecrets {
    for (const document of documents) {
      typed.guarded ||= document.holdsSecret === true;
      typed.inField ||= document.hasSecretField === true;
      if (document.gone) documents.delete(document);
    }
    return { ...typed };
  }

  views.onDocument((document) => {
    documents.add(document);
    update();
  });
  return update;
}
