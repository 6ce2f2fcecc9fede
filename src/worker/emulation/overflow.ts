import type { SideEffect } from '../../protocol/action-facts.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { askAfterInput } from '../actions/pointer.ts';
import { ask, type PageDocument } from '../view/documents.ts';
import { metricsOf } from './overrides.ts';

const reported = new WeakMap<PageDocument, string>();

async function measure({ tab, view, session, facts }: ActionContext): Promise<SideEffect[]> {
  const document = await view.document();
  const measured = await ask(document, 'measureOverflow');
  if (!measured || !/^(https?|data):/.test(document.url)) return [];
  const { layoutWidth, hasViewportTag, contentWidth, boxWidth, more } = measured;
  const width = metricsOf(tab.emulation, session.host.spec)?.width ?? layoutWidth;
  const effects: SideEffect[] = [];
  if (layoutWidth > width + 1) effects.push({ kind: 'page_shrunk', layoutWidth, width, hasViewportTag });
  if (contentWidth) {
    const elements = measured.elements.map(({ selector, by, ...element }) => ({
      ref: view.refs.of({ document, ...element }),
      selector,
      by,
    }));
    effects.push({ kind: 'overflow', contentWidth, width: boxWidth, elements, more });
  }
  const [before = '[]', now] = [reported.get(document), JSON.stringify(effects)];
  reported.set(document, now);
  if (now === before && !facts.some(({ kind }) => kind === 'resized')) return [];
  return contentWidth || !before.includes('"overflow"') ? effects : [...effects, { kind: 'overflow_ended' }];
}

/** Whether the page fits a tab whose size is emulated. It is said after a resize, and after that when it changes. */
export async function overflowOf(context: ActionContext): Promise<SideEffect[]> {
  const { tab } = context;
  if (tab.drawnScale === undefined || tab.dialog || tab.unloaded || tab.loading.destination) return [];
  return (await askAfterInput(context, measure(context)).catch(() => [])) ?? [];
}
