import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { useWebStorage } from '../../protocol/commands/storage.ts';
import type { Feature } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';

type Params = z.output<typeof useWebStorage.params>;

const LISTED_CHARACTERS = 200;

function sentenceOf({ area, action, key }: Params): string {
  const item = `${JSON.stringify(shorten(key, 100))} in ${area}`;
  const sentences = { list: `Read ${area}`, get: `Read ${item}`, set: `Set ${item}`, delete: `Delete ${item}` };
  return action === 'clear' ? `Clear ${area}` : sentences[action];
}

const intentOf = (params: Params) => ({
  sentence: sentenceOf(params),
  ...(params.action === 'set' && { content: params.value, concealed: true }),
});

/** Through CDP, where the page's own scripts cannot stand in the way. */
async function run({ cdp }: Tab, { area, action, key, value }: Params) {
  const { frame } = (await cdp.send('Page.getFrameTree')).frameTree;
  const origin = frame.securityOrigin;
  if (!/^https?:/.test(origin)) {
    throw new WheelhouseError('failed_precondition', `This tab shows no site, so it has no ${area}.`, {
      next: 'Open the site first.',
    });
  }
  const storageId = { storageKey: `${origin}/`, isLocalStorage: area === 'localStorage' };
  if (action === 'set') await cdp.send('DOMStorage.setDOMStorageItem', { storageId, key, value });
  const { entries } = await cdp.send('DOMStorage.getDOMStorageItems', { storageId });
  if (action === 'delete') await cdp.send('DOMStorage.removeDOMStorageItem', { storageId, key });
  if (action === 'clear') await cdp.send('DOMStorage.clear', { storageId });
  return { origin, entries: entries.filter(([name]) => action === 'list' || action === 'clear' || name === key) };
}

export const webStorage: Feature = ({ host, onTab }) => [
  onTab(useWebStorage, { use: 'read', intent: intentOf }, async (params, on) => {
    const { origin, entries } = await run(on.tab, params);
    const items = entries.map(([name = '', value = '']) => ({
      name,
      value: params.action === 'get' ? value : shorten(host.masker.mask(value), LISTED_CHARACTERS),
      length: value.length,
    }));
    return { origin, items: items.sort((a, b) => a.name.localeCompare(b.name)) };
  }),
];
