import type { EgressHandler } from './runtime.ts';
import { dialSocket, listenOnSocket } from './unix-sockets.ts';

/** One unix socket for each sandbox that this hub manages, leading to the egress proxy. */
export function createEgressSockets(pathOf: (browserId: string) => string, onEgress: EgressHandler) {
  const closers = new Map<string, () => void>();

  function close(browserId: string): void {
    closers.get(browserId)?.();
    closers.delete(browserId);
  }

  return {
    close,
    browserIds: () => [...closers.keys()],

    async open(browserId: string): Promise<void> {
      // Where hubs share a folder, the one that listened last may have gone.
      const listening = await dialSocket(pathOf(browserId)).catch(() => undefined);
      listening?.destroy();
      if (listening && closers.has(browserId)) return;
      close(browserId);
      closers.set(browserId, await listenOnSocket(pathOf(browserId), (socket) => onEgress(browserId, socket)));
    },

    closeAll(): void {
      for (const browserId of [...closers.keys()]) close(browserId);
    },
  };
}
