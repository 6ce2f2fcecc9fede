import type { SessionDeps } from '../session/feature.ts';
import { ask, type PageDocument } from '../view/documents.ts';
import type { SecretsUpdate } from '../walker/model.ts';
import { isMaskedInProse } from './spellings.ts';

const NOTHING = JSON.stringify({ takeover: 'none', exposed: false, secrets: [] } satisfies SecretsUpdate);

/**
 * Tells each document's walker its site's secrets and who is typing. Nothing is sent to a site with no secrets, unless
 * a person has the wheel.
 */
export function keepWalkersUpdated({ context, host, views }: SessionDeps): void {
  const { takeover } = host;
  const { secrets } = host.masker;
  const told = new WeakMap<PageDocument, string>();

  function brief(document: PageDocument): void {
    const briefing: SecretsUpdate = {
      takeover: takeover.mode,
      exposed: takeover.mode !== 'none' && views.separation.isListenedTo(document.page),
      secrets: secrets
        .of([document.site])
        .filter(({ value, kind }) => kind !== 'field' && isMaskedInProse(value, kind))
        .map(({ value, kind }) => ({ value, kind })),
    };
    const text = JSON.stringify(briefing);
    if (text === (told.get(document) ?? NOTHING)) return;
    told.set(document, text);
    const answer: Promise<void> = ask(document, 'brief', briefing)
      .catch(() => {})
      .then(() => {
        if (document.briefing === answer) document.briefing = undefined;
      });
    document.briefing = answer;
  }

  function briefAll(): void {
    for (const document of views.documents()) brief(document);
  }

  views.onDocument(brief);
  views.separation.onExposed(() => takeover.mode !== 'none' && briefAll());
  for (const stop of [secrets.onChange(briefAll), takeover.onChange(briefAll)]) context.once('close', stop);
}
