import { querySchema } from '../../protocol/selector.ts';
import type { WorkerHost } from '../call.ts';
import { refIn } from '../view/refs.ts';
import type { Tab } from './tab.ts';
import type { Tabs } from './tabs.ts';

/** The elements that a command's parameters name. */
function targetsIn(params: unknown): unknown[] {
  const { target, from, to, fields } = Object(params);
  const ofFields = Array.isArray(fields) ? fields.flatMap(targetsIn) : [];
  return [target, from, to, ...ofFields].filter((each) => each !== undefined);
}

function refNumberOf(target: unknown): number {
  const query = querySchema.safeParse(target).data;
  const ref = refIn((typeof query === 'string' ? query : query?.ref) ?? '');
  return ref === undefined ? -1 : Number(ref.slice(1));
}

/**
 * Returns a test for whether a command aims only at refs that were given out at the tab's present address. Whoever
 * has such a ref has seen this page, even under another seat, as when one program hands its work to the next.
 */
export function watchFreshRefs(host: WorkerHost, tabs: Tabs): (tab: Tab, params: unknown) => boolean {
  const firstRefs = new WeakMap<Tab, number>();
  tabs.onOpened((tab) => {
    firstRefs.set(tab, host.refs.next);
    tab.page.on('framenavigated', (frame) => frame.parentFrame() ?? firstRefs.set(tab, host.refs.next));
  });
  return (tab, params) => {
    const numbers = targetsIn(params).map(refNumberOf);
    return numbers.length > 0 && numbers.every((number) => number >= (firstRefs.get(tab) ?? host.refs.next));
  };
}
