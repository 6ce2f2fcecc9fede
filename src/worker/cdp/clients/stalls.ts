import type { Params, Send, TargetInfo } from './messages.ts';
import type { TabUse } from './tab-use.ts';
import type { ClientSession } from './targets.ts';

const PATIENCE_MS = 3000;

export type Stalls = ReturnType<typeof createStalls>;

/** A client can have new targets and requests wait for it. This keeps a slow one from holding up anyone else's. */
export function createStalls(send: Send, tabUse: TabUse) {
  const paused = new Map<unknown, NodeJS.Timeout>();
  let opening = 0;

  const quietly: (...command: Parameters<Send>) => void = (...command) => void send(...command).catch(() => {});

  function answered(requestId: unknown): void {
    clearTimeout(paused.get(requestId));
    paused.delete(requestId);
  }

  return {
    answered,
    opening: () => opening,

    /** A tab that appears meanwhile is taken for the client's own. */
    whileOpening<T>(work: () => Promise<T>): Promise<T> {
      opening += 1;
      return work().finally(() => {
        opening -= 1;
      });
    },

    onWaiting({ id, type, pageId }: ClientSession, { openerId }: TargetInfo): void {
      const resume = () => quietly(id, 'Runtime.runIfWaitingForDebugger');
      const isNewTab = (type === 'page' || type === 'tab') && !openerId;
      if (isNewTab ? opening === 0 : tabUse.isOthers(openerId ?? pageId)) resume();
      else setTimeout(resume, PATIENCE_MS).unref();
    },

    /** In its own tabs a client takes as long as it likes. */
    onPaused({ id, pageId }: ClientSession, event: string, { requestId }: Params): void {
      answered(requestId);
      const timer = setTimeout(() => {
        if (tabUse.tabOf(pageId) && !tabUse.isOthers(pageId)) return void timer.refresh();
        paused.delete(requestId);
        if (event === 'Fetch.requestPaused') quietly(id, 'Fetch.continueRequest', { requestId });
        else quietly(id, 'Fetch.continueWithAuth', { requestId, authChallengeResponse: { response: 'Default' } });
      }, PATIENCE_MS).unref();
      paused.set(requestId, timer);
    },

    stop(): void {
      for (const requestId of paused.keys()) answered(requestId);
    },
  };
}
