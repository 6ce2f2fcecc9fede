import { messageOf } from '../base/errors.ts';
import type { KeyedMutex } from '../base/keyed-mutex.ts';
import type { Logger } from '../base/logger.ts';
import { pause } from '../base/waiting.ts';
import type { Settings } from '../config/settings.ts';
import { type Lifecycle, quotaOf } from './lifecycle.ts';
import type { BrowserRecord, BrowserRecords, NewBrowser } from './records.ts';
import { launchOf } from './sandbox-spec.ts';

interface SparesDeps {
  settings: Settings;
  logger: Logger;
  records: BrowserRecords;
  lifecycle: Lifecycle;
  mutex: KeyedMutex;
  closing: AbortSignal;
}

// Starting the next spare at once would compete for the processor with the first calls of the one just taken.
const REPLENISH_DELAY_MS = 3000;

export type Spares = ReturnType<typeof createSpares>;

/** Warm spares: unowned browsers that already run with the default settings, so that a new browser starts at once. */
export function createSpares({ settings, logger, records, lifecycle, mutex, closing }: SparesDeps) {
  const wanted = settings.runtime === 'local' ? settings.browser.warm_spares : 0;

  async function fill(): Promise<void> {
    while (!closing.aborted && (await records.spares()).length < wanted) {
      const spare = await records.insert(undefined, settings.browser.headless_mode);
      if (spare) await mutex.run(spare.id, () => lifecycle.start(spare));
    }
  }

  function replenish(): void {
    if (wanted === 0 || mutex.isBusy('spares')) return;
    mutex.run('spares', fill).catch((error) => {
      if (!closing.aborted) logger.warn({ fault: messageOf(error) }, 'A warm spare could not start');
    });
  }

  return {
    replenish,

    isWanted: (spare: BrowserRecord) => wanted > 0 && spare.launchKey === launchOf(settings, {}).key,

    /** Turns a spare into the requested browser, if one was started with the same settings. */
    async take(browser: NewBrowser, launchKey: string): Promise<BrowserRecord | undefined> {
      for (const spare of await records.spares()) {
        const taken = spare.launchKey === launchKey && (await records.takeSpare(spare.id, browser, quotaOf(settings)));
        if (!taken) continue;
        pause(REPLENISH_DELAY_MS, closing).then(replenish, () => undefined);
        return taken;
      }
      return undefined;
    },
  };
}
