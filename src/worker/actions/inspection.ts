import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import * as commands from '../../protocol/commands/inspection.ts';
import type { Query } from '../../protocol/selector.ts';
import type { Masker } from '../masking.ts';
import type { Feature } from '../session/feature.ts';
import { pageFactsOf } from '../session/page-facts.ts';
import type { Target } from '../view/page-view.ts';
import { withNote } from '../view/unread-frames.ts';
import { MASK } from '../walker/occurrences.ts';
import { type ActionContext, beginAction } from './action-context.ts';
import { excerpt } from './excerpt.ts';
import { waitLimit, watchFor } from './wait.ts';

const MAX_LISTED = 50;
const MAX_LIST_LENGTH = 24_000;
const MAX_ATTRIBUTES = 12;
const HOLDS_VALUE = ['line', 'lines', 'picker', 'select', 'slider'];

const reading = (sentence: string) => ({
  use: 'read' as const,
  intent: () => ({ action: 'browser_snapshot', sentence }),
});

async function factsOf(target: Target, masker: Masker): Promise<commands.ElementFacts> {
  const [facts, state] = masker.maskData(await Promise.all([target.call('facts'), target.call('fieldState')]));
  const attributes = Object.entries(facts.attributes).slice(0, MAX_ATTRIBUTES);
  const { x, y, width, height } = target.box;
  const isField = /^(input|textarea|select)$/.test(facts.tag) && HOLDS_VALUE.includes(state.kind);
  return {
    ref: target.ref,
    role: target.role,
    name: target.name,
    tag_name: facts.tag,
    text: shorten(facts.text, 200),
    value: isField ? shorten(state.secret && state.value ? MASK : state.value, 200) : undefined,
    checked: /^(checkbox|radio|switch)$/.test(target.role) ? state.checked : undefined,
    visible: target.visible,
    enabled: facts.enabled,
    attributes: Object.fromEntries(attributes.map(([name, value]) => [shorten(name, 60), shorten(value, 200)])),
    box: { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) },
  };
}

async function awaitMatches(context: ActionContext, query: Query, visible: boolean, seconds: number | undefined) {
  const { view } = context;
  // A selector that cannot be parsed, or a stale ref, is an error now and no reason to wait.
  let last = await view.resolveAll(query, 1);
  const found = await watchFor(context, waitLimit(context, seconds), async () => {
    last = await view.resolveAll(query, MAX_LISTED);
    const { targets, total } = last;
    const shown = targets.filter((target) => target.visible);
    if (total === 0 || (visible && shown.length === 0)) return undefined;
    return { targets, shown, total };
  });
  return { found, note: last.note };
}

export const inspection: Feature = (session) => {
  const { onTab, notices } = session;
  const { masker } = session.host;
  return [
    onTab(commands.findElements, reading('Find elements'), async ({ query, want, seconds }, on) => {
      const context = beginAction(session, on);
      const wait = seconds ?? (want === 'all' ? 0 : undefined);
      const { found, note } = await awaitMatches(context, query, want === 'visible', wait);
      if (!found && want === 'all') return { elements: [], total: 0, note };
      if (!found) {
        throw new WheelhouseError(
          'not_found',
          withNote(`No ${want === 'visible' ? 'visible ' : ''}element matches the selector.`, note),
          {
            next: 'Choose one of the nearest candidates, or wait longer with `timeout`.',
            details: { error: 'ElementNotFound', dom_snapshot: await context.view.candidates(query) },
          },
        );
      }
      const chosen = want === 'all' ? found.targets : [...found.shown, ...found.targets].slice(0, 1);
      const elements = await Promise.all(chosen.map((target) => factsOf(target, masker)));
      while (JSON.stringify(elements).length > MAX_LIST_LENGTH) elements.pop();
      if (want === 'visible') context.steps.begin({ action: 'wait_for_element', options: { seconds } }, chosen[0]);
      return { elements, total: found.total, note, steps: await context.steps.all({}) };
    }),

    onTab(commands.readElement, reading('Read an element'), async ({ query, attribute, seconds }, on) => {
      const context = beginAction(session, on);
      const target = await context.view.resolve(query, { signal: on.signal, waitMs: waitLimit(context, seconds) });
      const action = attribute === undefined ? 'read_text' : 'read_attribute';
      context.steps.begin({ action, value: attribute }, target, { purpose: 'read' });
      const [facts, state] = await Promise.all([target.call('facts'), target.call('fieldState')]);
      const isField = /^(input|textarea|select)$/.test(facts.tag) && HOLDS_VALUE.includes(state.kind);
      // The `value` attribute keeps what a field began with; callers mean what it holds.
      const live = isField && (attribute === undefined || (attribute === 'value' && state.kind !== 'select'));
      const stated = attribute === undefined ? facts.text : new Map(Object.entries(facts.attributes)).get(attribute);
      const value = live ? (state.secret && state.value ? MASK : state.value) : stated;
      const masked = value === undefined ? undefined : masker.mask(value);
      const output = masked === undefined ? null : excerpt(masked);
      return {
        ref: target.ref,
        value: output,
        length: masked?.length ?? 0,
        steps: await context.steps.all({ output }),
      };
    }),

    onTab(commands.pageInfo, { ...reading("Read the tab's address"), immediate: true }, async (_params, { tab }) => {
      const { entries, currentIndex } = await tab.cdp.send('Page.getNavigationHistory');
      return {
        ...(await pageFactsOf(tab, notices)),
        loading: tab.loading.destination !== undefined || tab.loading.stage !== 'loaded',
        canGoBack: currentIndex > 0,
        canGoForward: currentIndex < entries.length - 1,
      };
    }),

    onTab(commands.pageSource, reading("Read the page's source"), async ({ offset }, { tab }) => {
      const source = masker.mask(await session.views.of(tab.page).call('source'));
      return { ...(await pageFactsOf(tab, notices)), source: excerpt(source, offset), length: source.length };
    }),
  ];
};
