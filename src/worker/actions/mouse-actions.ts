import * as commands from '../../protocol/commands/actions.ts';
import { fromScreenshot, mouseOf } from '../emulation/screen-mapping.ts';
import type { Feature } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { ask } from '../view/documents.ts';
import type { Point, Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { watchAppearance } from './appearance-changes.ts';
import { clickVerb, pressOn } from './click.ts';
import { checkInViewport, explainObstacle } from './click-point.ts';
import { DRAG, DRAG_WITHIN, DROP_ON, FRESH_PRESS } from './drag.ts';
import { dragMouse } from './drag-motion.ts';
import { onAction } from './perform.ts';
import { moveMouse } from './pointer.ts';
import { awaitSeparateTap, isTap } from './tap.ts';
import { authorizeAndRecheck, CLICK, HOVER, type PlannedStep } from './targets.ts';

/** On these, where a click falls makes no difference. */
const WHOLE_CONTROL = /^(button|link|checkbox|radio|switch|tab|option|menuitem\w*|treeitem|combobox|searchbox)$/;

const rounded = ({ x, y }: Point) => ({ x: Math.round(x), y: Math.round(y) });
const written = ({ x, y }: Point) => `${Math.round(x)},${Math.round(y)}`;

/** A step names the element at a point and an offset from its corner, since the point means nothing tomorrow. */
const offsetIn = ({ box }: Target, { x, y }: Point) => rounded({ x: x - box.x, y: y - box.y });

/** Coordinates are one more way to name an element, so the step is authorized for whatever lies there. */
async function authorizeAt(context: ActionContext, step: PlannedStep, point: Point): Promise<Target | undefined> {
  await checkInViewport(context, point);
  const target = await context.ask(context.view.at(point));
  if (target) await authorizeAndRecheck(context, step, target);
  else await context.authorize({ action: step.action, sentence: `${step.verb} ${written(point)}` });
  return target;
}

const place = (target: Target | undefined, point: Point) => ({ target: target?.shown, point: rounded(point) });

function scrollOptions({ x, y }: Point) {
  if (Math.abs(x) > Math.abs(y)) return { direction: x > 0 ? 'right' : 'left', pixels: Math.abs(x) } as const;
  return { direction: y < 0 ? 'up' : 'down', pixels: Math.abs(y) } as const;
}

export const mouseActions: Feature = (session) => {
  /** The element on which each tab's button went down, authorized then as a click. */
  const pressed = new WeakMap<Tab, string | undefined>();

  return [
    onAction(session, commands.mouseMove, {}, async (context, given) => {
      const to = await fromScreenshot(context.tab, given.to);
      const target = await authorizeAt(context, HOVER, to);
      if (target) context.steps.begin({ action: 'hover', options: { position: offsetIn(target, to) } }, target);
      context.facts = [{ kind: 'mouse_moved', place: place(target, given.to) }];
      await watchAppearance(context, target, { isHover: true });
      await moveMouse(context, to, { frame: target?.frame });
    }),

    onAction(session, commands.mouseClick, {}, async (context, { button, count, delayMs, ...given }) => {
      const at = await fromScreenshot(context.tab, given.at);
      const tap = isTap(context.tab, { button }) || undefined;
      if (tap) await awaitSeparateTap(context.tab, at);
      const verb = clickVerb({ button, count });
      // Hovering may reveal another control, which is then the one that the press would hit.
      const hovered = await authorizeAt(context, { ...CLICK, verb }, at);
      if (!tap) await moveMouse(context, at);
      const present = await context.ask(context.view.at(at));
      const target = present?.ref === hovered?.ref ? hovered : await authorizeAt(context, { ...CLICK, verb }, at);
      context.facts = [{ kind: 'clicked', place: place(target, given.at), button, count, tap: target && tap }];
      if (!target) {
        // A scroll bar of the page is no element.
        const mouse = mouseOf(context.tab);
        await watchAppearance(context, undefined);
        return context.input(() => mouse.click(at.x, at.y, { button, clickCount: count, delay: delayMs }));
      }
      const position = WHOLE_CONTROL.test(target.role) ? undefined : offsetIn(target, at);
      context.steps.begin({ action: 'click', options: { button, count, position, holdMs: delayMs } }, target);
      const isDead = (button ?? 'left') === 'left' && (await context.ask(target.call('ignoresClicks')));
      if (isDead) throw explainObstacle(target, { obstacle: 'disabled' });
      await pressOn(context, target, { button, count, holdMs: delayMs }, at);
    }),

    onAction(session, commands.mouseDrag, {}, async (context, given) => {
      const [from, to] = [await fromScreenshot(context.tab, given.from), await fromScreenshot(context.tab, given.to)];
      await checkInViewport(context, from);
      const end = await authorizeAt(context, DROP_ON, to);
      const start = await authorizeAt(context, DRAG, from);
      if (start && start.ref === end?.ref) await authorizeAndRecheck(context, DRAG_WITHIN, start);
      if (start) {
        const options = { position: offsetIn(start, from), endPosition: offsetIn(end ?? start, to) };
        context.steps.begin({ action: 'drag', options }, start, { to: end?.ref === start.ref ? undefined : end });
      }
      const fact = { kind: 'dragged', from: place(start, given.from), to: place(end, given.to) } as const;
      async function aimAtStart() {
        if (start) await context.ask(start.call('guardClick', FRESH_PRESS));
        return from;
      }
      await dragMouse(context, { source: start, aimAtStart, path: [], heading: to, findEnd: async () => to, fact });
    }),

    onAction(session, commands.mouseButton, {}, async (context, { button = 'left', down }) => {
      const { tab } = context;
      let target = down ? undefined : await context.ask(context.view.at(tab.mouse));
      if (target && pressed.get(tab) === target.fingerprint)
        await context.authorize({ sentence: 'Release the mouse button' });
      else
        target = await authorizeAt(
          context,
          { ...CLICK, verb: `${down ? 'Press' : 'Release'} the mouse on` },
          tab.mouse,
        );
      pressed.set(tab, down ? target?.fingerprint : undefined);
      context.steps.begin({ action: down ? 'mouse_down' : 'mouse_up', options: { button } }, target);
      context.facts = [{ kind: 'mouse_button', place: place(target, tab.mouse), button, down }];
      await watchAppearance(context, target);
      await context.input(() => tab.page.mouse[down ? 'down' : 'up']({ button }), target?.frame);
    }),

    onAction(
      session,
      commands.mouseWheel,
      { intent: () => ({ action: 'browser_scroll', sentence: 'Turn the mouse wheel' }) },
      async (context, { by }) => {
        const { mouse } = context.tab;
        const under = await context.ask(context.view.at(mouse));
        const pane = under && (await context.ask(ask(under.element.document, 'scrollerOf', under.element.id)));
        const isPage = !pane || (pane.isPage && under.element.document.isTop);
        const scroller = isPage ? undefined : await context.ask(under.related(pane.id));
        if (by.x || by.y)
          context.steps.begin({ action: 'scroll', options: scrollOptions(by) }, scroller, { purpose: 'read' });
        context.facts = [{ kind: 'wheel_turned', by: rounded(by), at: rounded(mouse) }];
        context.scrolled = true;
        await watchAppearance(context, undefined);
        await context.input(() => context.tab.page.mouse.wheel(by.x, by.y));
        await context.ask(context.view.call('scrollingEnded'));
      },
    ),
  ];
};
