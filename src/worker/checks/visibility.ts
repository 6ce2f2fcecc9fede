import type { z } from 'zod';
import type { checkElement, checkList, checkText } from '../../protocol/commands/checks.ts';
import type { Query } from '../../protocol/selector.ts';
import type { ActionContext } from '../actions/action-context.ts';
import type { SeenNode } from '../view/capture.ts';
import type { Target } from '../view/page-view.ts';
import { expectSoon, fold, type Pass, quoted } from './expect.ts';

const MAX_EXAMINED = 50;

/** Each look of a check asks again, since a page may replace the element meanwhile. */
export const findNow = ({ view, signal }: ActionContext, query: string) => view.resolve(query, { signal });

async function firstVisible({ view }: ActionContext, query: Query): Promise<Target | undefined> {
  return (await view.resolveAll(query, MAX_EXAMINED)).targets.find((target) => target.visible);
}

/** An exported test must say in which frame to look. */
async function framesOf(target: Target | undefined) {
  const frames = target?.frame.parentFrame() ? (await target.describe()).frames : undefined;
  return frames && { frames };
}

export function expectElement(context: ActionContext, { role, name }: z.output<typeof checkElement.params>) {
  const sought = name ? `${role} ${quoted(name)}` : role;
  const near = { aria_role: role, ...(name && { aria_label: name }) };
  const byRole = `getByRole(${JSON.stringify(role)}, { name: ${JSON.stringify(fold(name))} })`;
  // A snapshot also has what Playwright's roles leave out: closed shadow roots, and elements that only take clicks.
  const bySnapshot = role === 'clickable' && name ? { text: name } : near;
  return expectSoon(context, async () => {
    const standard = await firstVisible(context, byRole);
    const found = standard ?? (await firstVisible(context, bySnapshot));
    if (!found || (!standard && found.role !== role)) return { problem: `no ${sought} is visible.`, near };
    const { frames, tag, namedBy, shadow, name: wholeName } = await found.describe();
    const locator = standard
      ? { role, name: name || undefined, frames }
      : { role, name: name && wholeName, frames, tag, namedBy, shadow };
    return { message: `${found.label} is visible.`, step: { action: 'verify_visible', locator } };
  });
}

export function expectText(context: ActionContext, { text }: z.output<typeof checkText.params>): Promise<Pass> {
  return expectSoon(context, async () => {
    const shown = await context.view.showsText(text);
    const doubt = shown === undefined ? ', unless in a frame that is not answering' : '';
    if (!shown) return { problem: `${quoted(text)} is not visible${doubt}.`, near: { text } };
    const holder = await firstVisible(context, { text });
    const options = holder ? await framesOf(holder) : ({ property: 'text' } as const);
    return { message: `${quoted(text)} is visible.`, step: { action: 'verify_text', value: text, options } };
  });
}

function wordsOf({ unseen, inline, role, name = '', options = [], children = [] }: SeenNode): string {
  if (unseen) return '';
  const own = inline && role === 'text' ? name : ` ${name}`;
  return [own, ...options.map((option) => ` ${option}`), ...children.map(wordsOf)].join('');
}

export async function expectList(context: ActionContext, { target, items }: z.output<typeof checkList.params>) {
  await findNow(context, target);
  return expectSoon(context, async () => {
    const list = await findNow(context, target);
    if (!list.visible) return { problem: `${list.label} is not visible.` };
    const { nodes } = await context.view.capture({ root: list.element, extent: 'whole' });
    const shown = fold(nodes.map(wordsOf).join(''));
    const missing = items.filter((item) => !shown.includes(fold(item)));
    if (missing.length > 0) return { problem: `${list.label} does not show ${missing.map(quoted).join(', ')}.` };
    const step = { action: 'verify_list', locator: await list.describe('read'), value: items } as const;
    return { message: `${list.label} shows each item.`, step };
  });
}
