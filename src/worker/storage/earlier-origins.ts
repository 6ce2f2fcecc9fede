import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { SessionDeps } from '../session/feature.ts';

const MAX_ORIGINS = 100;

function readOrigins(path: string): string[] {
  try {
    return z.array(z.url()).parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return [];
  }
}

/**
 * Playwright exports and clears the storage of only those origins that it has seen, and Chromium lists none. So the
 * profile keeps a list, and `revisit` shows Playwright those from before this start, with no request made.
 */
export function trackOrigins({ context, host, tabs }: SessionDeps) {
  const path = join(host.spec.paths.profile, 'wheelhouse-origins.json');
  let origins = readOrigins(path);
  const unseen = new Set(origins);

  function remember(seen: string[]): void {
    for (const origin of seen) unseen.delete(origin);
    if (seen.every((origin) => origins.includes(origin))) return;
    origins = [...new Set([...origins, ...seen])].slice(-MAX_ORIGINS);
    writeFileSync(path, JSON.stringify(origins));
  }

  context.on('framenavigated', (frame) => {
    if (!frame.parentFrame() && /^https?:/.test(frame.url())) remember([new URL(frame.url()).origin]);
  });

  async function revisit(signal: AbortSignal): Promise<void> {
    if (unseen.size === 0) return;
    const front = tabs.front();
    const tab = await tabs.open();
    try {
      await tab.cdp.send('Network.enable');
      await tab.cdp.send('Network.setBypassServiceWorker', { bypass: true });
      await tab.page.route('**', (route) =>
        route.fulfill({ contentType: 'text/html', body: '<link rel=icon href=data:>' }),
      );
      for (const origin of [...unseen]) {
        signal.throwIfAborted();
        await tab.page.goto(origin, { waitUntil: 'commit' }).catch(() => unseen.delete(origin));
      }
    } finally {
      await tabs.close(tab);
      await tabs.show(front);
    }
  }

  return { remember, revisit };
}
