import type { BrowserContext } from 'playwright-core';
import { onEachContext } from '../session/each-context.ts';
import type { Feature } from '../session/feature.ts';
import { installFilePickers } from './file-pickers.ts';
import { parseSignal, SIGNAL_PREFIX } from './hook-signals.ts';
import { installPromptHooks } from './page-hooks.ts';
import { expectPrompt, stopExpecting } from './tab-prompts.ts';

const REFUSALS = {
  location: 'The page asked for the location. It is refused unless browser_emulate has set one.',
  notifications: 'The page asked to show notifications, which is refused unless browser_permissions grants it.',
  permission:
    'The page asked for a permission, such as to read the clipboard. A headless browser refuses unless browser_permissions grants it.',
};

/** Puts the hooks into every page, and listens to them. A page could detect them, so `stealth_mode` has none. */
export const promptHooks: Feature = async ({ host, tabs, notices }) => {
  if (host.spec.stealth) return [];
  const hooks = `(${installPromptHooks})(${JSON.stringify(SIGNAL_PREFIX)}, ${host.spec.headless})`;
  const source = `(${installFilePickers})(${hooks})`;
  const installing: Promise<unknown>[] = [];

  function install(context: BrowserContext): void {
    installing.push(context.addInitScript(source).catch(() => {}));
    context.on('console', (message) => {
      const signal = parseSignal(message.text());
      const page = message.page();
      const tab = signal && page && tabs.of(page);
      if (!signal || !tab) return;
      if (signal.type === 'asked') expectPrompt(tab, signal.id);
      if (signal.type === 'settled') stopExpecting(tab, signal.id);
      if (signal.type === 'refused' && host.takeover.mode === 'none') notices.add(REFUSALS[signal.what], tab);
    });
  }

  onEachContext(tabs, install);
  await Promise.all(installing.splice(0));
  return [];
};
