import { within } from '../../base/waiting.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { ask, type PageDocument } from '../view/documents.ts';

/** A frame with no secret that hangs, as an advertisement may, must not stop the video. */
const FRAME_ANSWER_MS = 300;

/**
 * A page covers most secrets before it draws them, but not all: a new document may draw before it has heard its site's
 * secrets, and a script can fill a card field unnoticed. A screenshot comes after that, and a video's frame may not.
 * So each walker counts the covers that it put on late, and a frame is kept only if no count has risen.
 */
export function createCoverCheck({ host, views }: SessionDeps, tab: Tab) {
  const view = views.of(tab.page);
  /** Each document's last count. One that has gone stays here until the next check. */
  const counts = new Map<PageDocument, number>();
  const unanswered = new WeakSet<PageDocument>();

  const mayShowSecret = (document: PageDocument) =>
    document.isTop || document.hasSecretField || host.masker.secrets.of([document.site]).length > 0;

  async function isUnchanged(document: PageDocument): Promise<boolean> {
    const mustAnswer = mayShowSecret(document);
    if (document.gone) {
      counts.delete(document);
      return !mustAnswer;
    }
    if (!mustAnswer && unanswered.has(document)) return true;
    unanswered.add(document);
    const answer = ask(document, 'countLateCovers').finally(() => unanswered.delete(document));
    try {
      const count = await (mustAnswer ? answer : within(answer, FRAME_ANSWER_MS, () => new Error('It is busy.')));
      const before = counts.get(document);
      counts.set(document, count);
      return count === before;
    } catch {
      return !mustAnswer;
    }
  }

  function note(document: PageDocument): void {
    if (document.page === tab.page && !counts.has(document)) counts.set(document, 0);
  }

  async function askAll(): Promise<boolean> {
    const answers = await Promise.all([...counts.keys()].map(isUnchanged));
    return !answers.includes(false);
  }

  return {
    note,
    /** True if all that the tab has drawn since the last check was covered. Waits while a dialog is open. */
    async wasCovered(): Promise<boolean> {
      await view.document();
      view.documents().forEach(note);
      const covered = await askAll();
      // What was typed is reported ahead of those answers, and other documents may repeat it.
      views.rememberTypedSecrets();
      return view.documents().some(({ briefing }) => briefing) ? (await askAll()) && covered : covered;
    },
  };
}
