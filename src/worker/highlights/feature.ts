import { WheelhouseError } from '../../base/errors.ts';
import { within } from '../../base/waiting.ts';
import { hideHighlight, highlight } from '../../protocol/commands/highlights.ts';
import { beginAction } from '../actions/action-context.ts';
import { authorizeStep, findTarget, notInteractable } from '../actions/targets.ts';
import type { Feature } from '../session/feature.ts';
import { ask, orStale, type PageDocument } from '../view/documents.ts';

const ANSWER_MS = 1000;

export const highlights: Feature = (session) => {
  const { host, views, guard, onTab } = session;
  const highlighted = new Set<PageDocument>();

  /** A document that is blocked removes them as soon as it runs again. */
  async function hideIn(documents: PageDocument[]): Promise<number> {
    const hiding = documents.map(async (document) => {
      highlighted.delete(document);
      const [count] = await Promise.all([ask(document, 'hideHighlights', null), ask(document, 'onFrame', 'drawn', [])]);
      return count;
    });
    const late = () => new Error('The document does not answer.');
    const counts = await Promise.all(hiding.map((each) => within(each, ANSWER_MS, late).catch(() => 0)));
    return counts.reduce((sum, count) => sum + count, 0);
  }

  guard.beforeApproval(() => hideIn([...highlighted]));
  // Once a form's request is held, nothing reaches its page until a person has decided.
  guard.onInput(() => {
    if (highlighted.size > 0 && host.policy.requestRules.length > 0) void hideIn([...highlighted]);
  });

  return [
    onTab(highlight, { use: 'act' }, async ({ target: query, style }, on) => {
      const context = beginAction(session, on);
      const target = await findTarget(context, query);
      await authorizeStep(context, { action: 'browser_highlight', verb: 'Highlight' }, target);
      if (!target.visible) throw notInteractable(`${target.label} is not visible.`, 'Open what holds it first.');
      if (guard.requests.waitingIds().length > 0) {
        throw new WheelhouseError(
          'failed_precondition',
          'Nothing is highlighted while a request waits for an approval.',
          {
            next: 'Wait for the decision with ask_human, then try again.',
          },
        );
      }
      const { document, id } = target.element;
      for (const each of highlighted) if (each.gone) highlighted.delete(each);
      highlighted.add(document);
      const [, styleIgnored] = await Promise.all([
        target.call('reveal'),
        orStale(ask(document, 'showHighlight', id, style)),
      ]);
      return { label: target.label, styleIgnored };
    }),

    onTab(
      hideHighlight,
      {
        use: 'read',
        intent: () => ({ sentence: 'Remove highlights' }),
        needsPage: ({ target }) => target !== undefined,
      },
      async ({ target: query }, { tab, signal }) => {
        if (query === undefined)
          return { count: await hideIn([...highlighted].filter(({ page }) => page === tab.page)) };
        const { document, id } = (await views.of(tab.page).resolve(query, { signal })).element;
        return { count: await orStale(ask(document, 'hideHighlights', id)) };
      },
    ),
  ];
};
