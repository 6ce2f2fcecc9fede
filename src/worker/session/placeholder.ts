import { shorten } from '../../base/text.ts';
import { withoutSecrets } from '../../protocol/address.ts';
import { describeSource } from './page-source.ts';
import type { Tab, UnloadedPage } from './tab.ts';

/** Why the page must not be reloaded automatically, if so. */
export function whyWithheld({ source, broken }: UnloadedPage): string | undefined {
  if (source) return `It ${describeSource(source)}, and loading it again could repeat that.`;
  return broken ? 'It crashed, hung or did not load the last time.' : undefined;
}

// Page text goes in as JSON, and from there into text nodes.
const DRAW = `({ title, lines, button }) => {
  const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
  document.title = title;
  document.body.style.cssText = 'font: 16px/1.5 system-ui, sans-serif; margin: 15vh auto; max-width: 36em; padding: 1em; overflow-wrap: anywhere';
  document.body.replaceChildren(element('h1', 'This page is not loaded'), ...lines.map((line) => element('p', line)));
  if (button) document.body.append(Object.assign(element('button', button), { style: 'font: inherit; padding: .4em 1em' }));
}`;

/** Puts a note in a blank tab in the place of `page`, for whoever looks at the screen. */
export async function showPlaceholder(tab: Tab, page: UnloadedPage): Promise<void> {
  tab.unloaded = page;
  const lines = [
    shorten(withoutSecrets(page.url).replace(/[?#].*/s, ''), 300),
    whyWithheld(page) ?? 'The browser slept or was restarted. The page comes back when this tab is used.',
  ];
  const content = { title: page.title, lines, button: page.source ? undefined : 'Load the page' };
  await tab.cdp.send('Runtime.evaluate', { expression: `(${DRAW})(${JSON.stringify(content)})` }).catch(() => {});
}
