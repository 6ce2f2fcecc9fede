import { shorten } from '../../base/text.ts';
import type { NamedElement } from '../../protocol/commands/debugging.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { addressesOf } from '../secrets/mask-nodes.ts';
import { ask, type PageDocument, type PageElement } from '../view/documents.ts';

/** Asks each document once about its items. An item has no answer if its document is gone or gave null. */
export async function askEach<Item extends { document: PageDocument }, Answer>(
  items: readonly Item[],
  question: (document: PageDocument, items: Item[]) => Promise<(Answer | null)[]>,
): Promise<Map<Item, Answer>> {
  const answers = new Map<Item, Answer>();
  async function askOne(document: PageDocument): Promise<void> {
    const own = items.filter((item) => item.document === document);
    const given = await question(document, own).catch((error) => (document.gone ? [] : Promise.reject(error)));
    for (const [index, item] of own.entries()) {
      const answer = given[index];
      if (answer !== null && answer !== undefined) answers.set(item, answer);
    }
  }
  await Promise.all([...new Set(items.map(({ document }) => document))].map(askOne));
  return answers;
}

/** Gives each element a ref, and says what it is, masked and cut for a reply. */
export async function nameElements<Item extends PageElement>(
  { session, view }: ActionContext,
  elements: readonly Item[],
): Promise<Map<Item, NamedElement>> {
  const names = await askEach(elements, (document, own) =>
    ask(
      document,
      'nameElements',
      own.map(({ id }) => id),
    ),
  );
  const named = new Map<Item, NamedElement>();
  for (const element of elements) {
    const found = names.get(element);
    if (!found) continue;
    const { document, id } = element;
    const shown = (text: string) => shorten(session.host.masker.mask(text, addressesOf(document)), 50);
    const [role, name] = [shown(found.role), shown(found.name)];
    named.set(element, { ref: view.refs.of({ document, id, role, name }), role, name, tag: shown(found.tag) });
  }
  return named;
}
