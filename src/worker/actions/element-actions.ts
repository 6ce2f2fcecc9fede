import * as commands from '../../protocol/commands/actions.ts';
import type { Feature } from '../session/feature.ts';
import { watchAppearance } from './appearance-changes.ts';
import { clickAndReadBack } from './click.ts';
import { dragTarget } from './drag.ts';
import { fillFields } from './form.ts';
import { pressChord } from './keys.ts';
import { onAction } from './perform.ts';
import { hoverOver } from './pointer.ts';
import { scrollBy } from './scroll.ts';
import { choose } from './select-option.ts';
import { authorizeAndRecheck, findField, findTarget, SELECT } from './targets.ts';
import { typeInto } from './type-text.ts';

const BY_CONTROLS = { ignoresPictures: true };

export const elementActions: Feature = (session) => [
  onAction(session, commands.click, BY_CONTROLS, async (context, { target, ...options }) =>
    clickAndReadBack(context, await findTarget(context, target), options),
  ),
  onAction(session, commands.hover, {}, async (context, { target, ...options }) =>
    hoverOver(context, await findTarget(context, target), options),
  ),
  onAction(session, commands.drag, {}, async (context, { from, to, ...options }) => {
    const start = await findTarget(context, from);
    await dragTarget(context, start, to === undefined ? start : await findTarget(context, to), options);
  }),
  onAction(session, commands.typeText, BY_CONTROLS, async (context, { target, text, ...options }) =>
    typeInto(context, await findField(context, target), text, options),
  ),
  onAction(session, commands.pressKey, BY_CONTROLS, async (context, { key, target: query }) => {
    const target = query === undefined ? undefined : await findTarget(context, query);
    await watchAppearance(context, target);
    await pressChord(context, key, target);
  }),
  onAction(session, commands.selectOption, BY_CONTROLS, async (context, { target: query, values }) => {
    const target = await findField(context, query);
    context.steps.begin({ action: 'select', value: values }, target);
    await authorizeAndRecheck(context, { ...SELECT, content: values.join('\n') }, target);
    context.facts = [{ kind: 'began', action: 'choose', target: target.shown }];
    const { labels, warningFor } = await choose(context, target, values);
    context.facts = [{ kind: 'chose', target: target.shown, labels }];
    await context.settle();
    context.facts.push(...(await warningFor(target)));
  }),
  onAction(session, commands.fillForm, BY_CONTROLS, (context, { fields }) => fillFields(context, fields)),
  onAction(session, commands.scroll, {}, scrollBy),
];
