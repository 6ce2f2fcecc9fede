import * as commands from '../../protocol/commands/actions.ts';
import type { Feature } from '../session/feature.ts';
import { onAction } from './acting.ts';
import { fillFields } from './form.ts';
import { pressChord } from './keys.ts';
import { clickAndReadBack, dragTarget, hoverOver } from './pointer.ts';
import { scrollBy } from './scrolling.ts';
import { choose } from './selecting.ts';
import { clearAndRecheck, findField, findTarget, SELECT } from './targets.ts';
import { typeInto } from './typing.ts';

export const elementActions: Feature = (session) => [
  onAction(session, commands.click, {}, async (acting, { target, ...options }) =>
    clickAndReadBack(acting, await findTarget(acting, target), options),
  ),
  onAction(session, commands.hover, {}, async (acting, { target, humanLike }) =>
    hoverOver(acting, await findTarget(acting, target), humanLike),
  ),
  onAction(session, commands.drag, {}, async (acting, { from, to, humanLike }) =>
    dragTarget(acting, await findTarget(acting, from), await findTarget(acting, to), humanLike),
  ),
  onAction(session, commands.typeText, {}, async (acting, { target, text, ...options }) =>
    typeInto(acting, await findField(acting, target), text, options),
  ),
  onAction(session, commands.pressKey, {}, async (acting, { key, target }) =>
    pressChord(acting, key, target === undefined ? undefined : await findTarget(acting, target)),
  ),
  onAction(session, commands.selectOption, {}, async (acting, { target: query, values }) => {
    const target = await findField(acting, query);
    await clearAndRecheck(acting, { ...SELECT, content: values.join('\n') }, target);
    acting.done = `Began to choose in ${target.label}; check what it holds.`;
    const { chosen, verify } = await choose(acting, target, values);
    acting.done = `Chose ${chosen} in ${target.label}.`;
    await acting.settle();
    await verify();
  }),
  onAction(session, commands.fillForm, {}, (acting, { fields }) => fillFields(acting, fields)),
  onAction(session, commands.scroll, {}, scrollBy),
];
