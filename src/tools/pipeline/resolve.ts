import type { Browser } from '../../browsers/browser.ts';
import { type ControlEvent, humanInControl, isHolder, type Lease } from '../../screens/lease.ts';
import type { Services } from '../services.ts';
import type { ToolCall } from './call.ts';
import { refuseDuringRun } from './routine-hooks.ts';

const isBlockedBy = (lease: Lease, { caller, effect }: ToolCall) =>
  !isHolder(lease, caller) && (effect !== 'read' || lease.private);

export type Resolver = ReturnType<typeof createResolver>;

/**
 * Stage 3: finds the call's browser, with the one ownership check, and keeps the call out while a person has the
 * wheel. It runs when the tool first asks for its browser, since some tools have none and some make one.
 */
export function createResolver(services: Pick<Services, 'browsers' | 'screens' | 'routines'>) {
  const { browsers } = services;
  const { control } = services.screens;
  const admitted = new Set<ToolCall>();

  control.onChange(({ type, lease }: ControlEvent) => {
    if (type !== 'taken') return;
    for (const call of admitted) {
      if (call.begun && call.runStep?.finishesOnTakeover && !lease.private) continue;
      if (call.browser?.id === lease.screenId && isBlockedBy(lease, call)) call.controller.abort(humanInControl(lease));
    }
  });

  return {
    async resolve(call: ToolCall, idOrName: string | undefined): Promise<Browser> {
      call.browser ??= await browsers.resolve(call.caller, idOrName, call.effect === 'read' ? 'watch' : 'control');
      if (call.tool.access.allowedDuringTakeover) return call.browser;
      refuseDuringRun(call, call.browser.id, services);
      admitted.add(call);
      const lease = await control.current(call.browser.id);
      if (lease && isBlockedBy(lease, call)) throw humanInControl(lease);
      return call.browser;
    },

    release: (call: ToolCall) => void admitted.delete(call),
  };
}
