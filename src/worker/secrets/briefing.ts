import type { SessionDeps } from '../session/feature.ts';
import { ask, type PageDocument } from '../view/documents.ts';
import type { Briefing } from '../walker/model.ts';
import { isMaskedInProse } from './spellings.ts';

const NOTHING = JSON.stringify({ takeover: 'none', exposed: false, secrets: [] } satisfies Briefing);

/**
 * Keeps each document's walker told of its own site's secrets and of who is typing. A document on a site with no
 * secrets, while no person has the wheel, is sent nothing.
 */
export function keepWalkersBriefed({ context, host, views }: SessionDeps): void {
  const { takeover } = host;
  const { secrets } = host.masker;
  const told = new WeakMap<PageDocument, string>();

  function brief(document: PageDocument): void {
    const briefing: Briefing = {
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
