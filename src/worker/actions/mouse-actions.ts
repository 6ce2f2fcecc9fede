import * as commands from '../../protocol/commands/actions.ts';
import type { Feature } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import type { Point, Target } from '../view/page-view.ts';
import { type Acting, onAction } from './acting.ts';
import { checkInViewport } from './aiming.ts';
import { clickWords, DRAG, DRAG_WITHIN, DROP_ON, dragMouse, moveMouse } from './pointer.ts';
import { CLICK, clearAndRecheck, type Deed, HOVER } from './targets.ts';

const written = ({ x, y }: Point) => `${Math.round(x)},${Math.round(y)}`;

/** Coordinates are one more way to name an element, so the deed is cleared for whatever lies there. */
async function clearAt(acting: Acting, deed: Deed, point: Point): Promise<Target | undefined> {
  await checkInViewport(acting, point);
  const target = await acting.ask(acting.view.at(point));
  if (target) await clearAndRecheck(acting, deed, target);
  else await acting.clear({ action: deed.action, sentence: `${deed.verb} ${written(point)}` });
  return target;
}

const place = (target: Target | undefined, point: Point) => `${target ? `${target.label} at ` : ''}${written(point)}`;

export const mouseActions: Feature = (session) => {
  /** The element on which each tab's button went down, cleared then as a click. */
  const pressed = new WeakMap<Tab, string | undefined>();

  return [
    onAction(session, commands.mouseMove, {}, async (acting, { to }) => {
      acting.done = `Moved the mouse to ${place(await clearAt(acting, HOVER, to), to)}.`;
      await moveMouse(acting, to);
    }),

    onAction(session, commands.mouseClick, {}, async (acting, { at, button, count, delayMs }) => {
      const { verb, past } = clickWords({ button, count });
      // Hovering may bring up another control, and it is that one which the press would work.
      const hovered = await clearAt(acting, { ...CLICK, verb }, at);
      await moveMouse(acting, at);
      const present = await acting.ask(acting.view.at(at));
      const target = present?.ref === hovered?.ref ? hovered : await clearAt(acting, { ...CLICK, verb }, at);
      acting.done = `${past} ${place(target, at)}.`;
      const { mouse } = acting.tab.page;
      await acting.input(() => mouse.click(at.x, at.y, { button, clickCount: count, delay: delayMs }), target?.frame);
    }),

    onAction(session, commands.mouseDrag, {}, async (acting, { from, to }) => {
      await checkInViewport(acting, from);
      const end = await clearAt(acting, DROP_ON, to);
      const start = await clearAt(acting, DRAG, from);
      if (start && start.ref === end?.ref) await clearAndRecheck(acting, DRAG_WITHIN, start);
      const done = `Dragged from ${place(start, from)} to ${place(end, to)}.`;
      await dragMouse(acting, { start: from, source: start, findEnd: async () => to, done });
    }),

    onAction(session, commands.mouseButton, {}, async (acting, { button = 'left', down }) => {
      const { tab } = acting;
      let target = down ? undefined : await acting.ask(acting.view.at(tab.mouse));
      if (target && pressed.get(tab) === target.fingerprint)
        await acting.clear({ sentence: 'Release the mouse button' });
      else target = await clearAt(acting, { ...CLICK, verb: `${down ? 'Press' : 'Release'} the mouse on` }, tab.mouse);
      pressed.set(tab, down ? target?.fingerprint : undefined);
      acting.done = `The ${button} button is ${down ? 'down' : 'up'} on ${place(target, tab.mouse)}.`;
      await acting.input(() => tab.page.mouse[down ? 'down' : 'up']({ button }), target?.frame);
    }),

    onAction(
      session,
      commands.mouseWheel,
      { intent: () => ({ action: 'browser_scroll', sentence: 'Turn the mouse wheel' }) },
      async (acting, { by }) => {
        acting.done = `Turned the wheel by ${written(by)} at ${written(acting.tab.mouse)}.`;
        acting.scrolled = true;
        await acting.input(() => acting.tab.page.mouse.wheel(by.x, by.y));
        await acting.ask(acting.view.call('scrollingEnded'));
      },
    ),
  ];
};
