import type { z } from 'zod';
import type { scroll } from '../../protocol/commands/actions.ts';
import type { ActionContext } from './action-context.ts';
import { authorizeStep, findTarget } from './targets.ts';

export async function scrollBy(context: ActionContext, params: z.output<typeof scroll.params>): Promise<void> {
  const { direction = null, pixels = null } = params;
  const step = { action: 'scroll', options: { direction: params.direction, pixels: params.pixels } } as const;
  const way = { kind: 'scrolled', direction: direction ?? 'down' } as const;
  context.scrolled = true;
  if (params.target === undefined) {
    context.steps.begin(step);
    await context.authorize({ action: 'browser_scroll', sentence: 'Scroll the page' });
    const scrolled = await context.input(() => context.view.call('scrollPage', direction ?? 'down', pixels));
    context.facts = [{ ...way, ...scrolled }];
    return;
  }
  const target = await findTarget(context, params.target);
  context.steps.begin(step, target, { purpose: direction ? 'read' : 'act' });
  await authorizeStep(context, { action: 'browser_scroll', verb: 'Scroll' }, target);
  const scrolled = await context.input(() => target.call('scrollElement', direction, pixels), target.frame);
  context.facts = [{ ...(scrolled ? { ...way, ...scrolled } : { kind: 'scrolled_into_view' }), target: target.shown }];
}
