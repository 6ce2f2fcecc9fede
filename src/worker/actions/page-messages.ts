import { shorten } from '../../base/text.ts';
import { within } from '../../base/waiting.ts';
import type { StepResult } from '../../protocol/step.ts';
import { HIDDEN_BY_RULE, refusalToShow } from '../guard/read-rules.ts';
import type { Masker } from '../masking.ts';
import { addressOf, ask, type PageDocument } from '../view/documents.ts';
import type { PageView } from '../view/page-view.ts';
import type { PageMessages } from '../walker/page-messages.ts';

const ANSWER_MS = 2000;
const MAX_CHARACTERS = 200;
const TEXTS = ['errors', 'alerts', 'messages', 'invalidFields'] as const;

/** The messages of each document that answered. */
export type Observed = PageMessages[];

/** A run still has to know that the page complained. */
function withoutTexts(messages: PageMessages): PageMessages {
  const hidden = TEXTS.map((kind) => [kind, messages[kind].map(() => `(${HIDDEN_BY_RULE})`)]);
  return { ...messages, ...Object.fromEntries(hidden) };
}

/** What has appeared in the tab's main document and, if `acted` is a frame's, in whatever that frame shows now. */
export async function messagesIn(view: PageView, acted: PageDocument | undefined): Promise<Observed> {
  const inFrame = acted?.owner && (acted.gone ? view.inside(acted.owner) : acted);
  const answers = [view.document(), inFrame].map(async (finding) => {
    const document = await finding;
    if (!document) return [];
    const messages = await within(ask(document, 'takeMessages'), ANSWER_MS, () => new Error('The page is busy.'));
    return (await refusalToShow(addressOf(document))) ? withoutTexts(messages) : messages;
  });
  return (await Promise.all(answers.map((answer) => answer.catch(() => [])))).flat();
}

/**
 * The part of a step's result that comes from what the page shows. `answered` is for a step that may have sent a form:
 * only then do alerts and status messages tell how it went.
 */
export function resultFrom(after: Observed, masker: Masker, answered?: { before: Observed }): StepResult {
  const told = (kind: (typeof TEXTS)[number]) => {
    // Masked before it is cut, so that no half of a secret is left.
    const texts = after.flatMap((messages) => messages[kind]).map((text) => shorten(masker.mask(text), MAX_CHARACTERS));
    return texts.length > 0 ? texts : undefined;
  };
  const [entered = [], kept = []] = [answered?.before ?? [], after].map((all) =>
    all.flatMap((one) => one.filledFields),
  );
  return {
    errors: told('errors'),
    invalidFields: told('invalidFields'),
    asksForPassword: after.some((messages) => messages.asksForPassword) || undefined,
    ...(answered && { alerts: told('alerts'), messages: told('messages') }),
    ...(entered.length > 0 && after.length > 0 && { fieldsCleared: entered.some((field) => !kept.includes(field)) }),
  };
}
