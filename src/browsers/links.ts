import type { Duplex } from 'node:stream';
import { WheelhouseError } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import { pause } from '../base/waiting.ts';
import { LINK_VERSION } from '../protocol/worker-link.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import type { Browsers } from './browser.ts';
import { OtherLinkVersion } from './link-versions.ts';
import type { BrowserRecord, BrowserRecords } from './records.ts';
import { openWorkerLink, type WorkerLink } from './worker-link.ts';
import type { WorkerPolicies } from './worker-policies.ts';

interface LinksDeps {
  runtime: Runtime;
  records: BrowserRecords;
  logger: Logger;
  policies: WorkerPolicies;
  onLost(browserId: string): void;
}

type EventHandler = (data: unknown, source: { browserId: string; key: string }) => Promise<void>;

// Refs are reserved a block at a time, so that most replies need no write. A wake skips the rest of its block.
const REF_BLOCK = 200;
const FIRST_DIAL_PAUSE_MS = 10;
const LAST_DIAL_PAUSE_MS = 250;

export type Links = ReturnType<typeof createLinks>;

/** This hub's connections to workers. They are only a cache: any hub can dial any worker again. */
export function createLinks({ runtime, records, logger, policies, onLost }: LinksDeps) {
  const open = new Map<string, WorkerLink>();
  const eventHandlers: { name: string; handle: EventHandler }[] = [];

  async function dialWhenUp(browserId: string, deadline: number, signal: AbortSignal): Promise<Duplex> {
    for (const startedAt = Date.now(); ; ) {
      try {
        return await runtime.dial(browserId, 'worker');
      } catch (cause) {
        const alive = await runtime.isAlive(browserId);
        if (!alive || Date.now() > deadline) {
          const [lastLine = 'It wrote nothing.'] = await runtime.logs(browserId, 1);
          const what = alive ? 'worker does not answer' : 'sandbox ended';
          throw new WheelhouseError('unavailable', `The browser's ${what}. Its last words: ${lastLine}`, {
            next: 'Run `wheelhouse doctor`, and read `wheelhouse browser logs`.',
            cause,
          });
        }
      }
      await pause(Math.min(FIRST_DIAL_PAUSE_MS + (Date.now() - startedAt) / 50, LAST_DIAL_PAUSE_MS), signal);
    }
  }

  /** Opens a link that callers cannot use until `keep` is called. */
  async function connect(browser: BrowserRecord, deadline: number, signal: AbortSignal): Promise<WorkerLink> {
    const { id: browserId, generation } = browser;
    let refFloor = browser.refFloor;
    const link: WorkerLink = await openWorkerLink(await dialWhenUp(browserId, deadline, signal), {
      async reserveRefs(nextRef) {
        if (nextRef <= refFloor) return;
        const floor = Math.ceil(nextRef / REF_BLOCK) * REF_BLOCK;
        await records.raise(browserId, 'ref_floor', floor);
        refFloor = Math.max(refFloor, floor);
      },
      async onEvent({ name, data, number }, { version }) {
        // Unacknowledged, it goes to a hub that can read it.
        if (version !== LINK_VERSION) throw new OtherLinkVersion(version);
        const source = { browserId, key: `${browserId}:${generation}:${number}` };
        try {
          for (const handler of eventHandlers) if (handler.name === name) await handler.handle(data, source);
        } catch (error) {
          logger.warn({ err: error, browser_id: browserId, event: name }, "A worker's event could not be handled");
          throw error;
        }
      },
      onLost(fault) {
        if (open.get(browserId) !== link) return;
        logger.warn({ browser_id: browserId, fault: fault?.message }, 'Lost the connection to a worker');
        open.delete(browserId);
        onLost(browserId);
      },
    });
    const { hello } = link;
    try {
      if (hello.generation !== generation || hello.browserId !== browserId) {
        throw new WheelhouseError('unavailable', "The browser's worker is from an earlier start.");
      }
      if (hello.version !== LINK_VERSION) throw new OtherLinkVersion(hello.version);
      await policies.send(link, browser, signal);
      return link;
    } catch (error) {
      link.close();
      throw error;
    }
  }

  const onEvent: Browsers['onEvent'] = (event, handler) => {
    eventHandlers.push({ name: event.name, handle: (data, source) => handler(event.data.parse(data), source) });
  };

  return {
    connect,
    onEvent,
    get: (browserId: string) => open.get(browserId),
    keep: (browserId: string, link: WorkerLink) => void open.set(browserId, link),
    /** Removes the link from the cache. The caller becomes responsible for closing it. */
    take(browserId: string): WorkerLink | undefined {
      const link = open.get(browserId);
      open.delete(browserId);
      return link;
    },
    closeAll(): void {
      for (const link of open.values()) link.close();
      open.clear();
    },
  };
}
