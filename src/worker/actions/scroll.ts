import type { z } from 'zod';
import type { scroll } from '../../protocol/commands/actions.ts';
import type { Direction, Scrolled } from '../walker/acting/scrolling.ts';
import type { ActionContext } from './action-context.ts';
import { authorizeStep, findTarget } from './targets.ts';

const EDGES = { down: 'bottom', bottom: 'bottom', up: 'top', top: 'top', left: 'left edge', right: 'right edge' };

function describeScroll(what: string, direction: Direction, { moved, position, end }: Scrolled): string {
  if (end <= 0) return `Nothing scrolls that way in ${what}. For a pane or a frame, give an element in it as target.`;
  if (moved === 0) return `Nothing moved: ${what} is at its ${EDGES[direction]} already.`;
  const atEdge = position <= 0 || position >= end - 1;
  return `Scrolled ${what} to ${atEdge ? `its ${EDGES[direction]}` : `${position} of ${end} px`}.`;
}

export async function scrollBy(context: ActionContext, params: z.output<typeof scroll.params>): Promise<void> {
  const { direction = null, pixels = null } = params;
  context.scrolled = true;
  if (params.target === undefined) {
    await context.authorize({ action: 'browser_scroll', sentence: 'Scroll the page' });
    const scrolled = await context.input(() => context.view.call('scrollPage', direction ?? 'down', pixels));
    context.done = describeScroll('the page', direction ?? 'down', scrolled);
    return;
  }
  const target = await findTarget(context, params.target);
  await authorizeStep(context, { action: 'browser_scroll', verb: 'Scroll' }, target);
  const scrolled = await context.input(() => target.call('scrollElement', direction, pixels), target.frame);
  context.done = scrolled
    ? describeScroll(target.label, direction ?? 'down', scrolled)
    : `Scrolled ${target.label} into view.`;
}
