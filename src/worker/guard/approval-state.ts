import { createHash } from 'node:crypto';
import { newId } from '../../base/ids.ts';
import { within } from '../../base/waiting.ts';
import type { Tab } from '../session/tab.ts';
import { ask } from '../view/documents.ts';
import type { PageViews } from '../view/page-view.ts';

const ANSWER_MS = 5000;

interface Action {
  /** The same for each repeat of a call. */
  callKey: string;
  id: string;
}

/** Digests a tab's last action and the amounts that its page shows. An approval is valid only while that digest is unchanged. */
export function createApprovalStates(views: PageViews) {
  /** Each tab's latest action, and the latest one before it by a different call. */
  const actions = new WeakMap<Tab, [latest: Action, before?: Action]>();
  // An id is never used again, even by another worker.
  const prefix = newId('action');
  let count = 0;
  const nextId = () => `${prefix}_${++count}`;
  const actionsOf = (tab: Tab) => {
    const known = actions.get(tab) ?? [{ callKey: '', id: nextId() }];
    actions.set(tab, known);
    return known;
  };

  async function sumsOf(tab: Tab): Promise<string[]> {
    // A page answers nothing during a dialog or while it is being left, and changes nothing either.
    if (tab.dialog || tab.loading.destination) return [];
    const answers = views
      .of(tab.page)
      .documents()
      .map(async (document) => {
        const reading = within(ask(document, 'readSums'), ANSWER_MS, () => new Error('The document does not answer.'));
        const read = await reading.catch(() => undefined);
        if (!read) return document.gone ? '' : 'unknown';
        return read.sums.length > 0 || read.unexplainedChanges > 0 ? JSON.stringify(read) : '';
      });
    return (await Promise.all(answers)).filter(Boolean).sort();
  }

  return {
    noteAction(tab: Tab, callKey: string): void {
      const [latest, before] = actionsOf(tab);
      actions.set(tab, [{ callKey, id: nextId() }, latest.callKey === callKey ? before : latest]);
    },

    /** A call that was held half-way has itself acted on the page, which must not void its own approval. */
    async read(tab: Tab, callKey: string): Promise<string> {
      const sums = await sumsOf(tab);
      const [latest, before] = actionsOf(tab);
      const { id } = (latest.callKey === callKey && before) || latest;
      return createHash('sha256')
        .update(JSON.stringify([id, sums]))
        .digest('base64url');
    },
  };
}
