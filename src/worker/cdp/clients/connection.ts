import type { CdpMessage, CdpRouter } from '../router.ts';
import { CdpError, noSuchSession, type Params, type Send } from './messages.ts';

interface Listeners {
  onEvent(sessionId: string | undefined, method: string, params: Params): void;
  onClose(): void;
}

interface Pending {
  sessionId: string | undefined;
  resolve(result: Params): void;
  reject(error: CdpError): void;
}

export type Connection = Awaited<ReturnType<typeof connect>>;

/** A browser session of its own on the shared pipe. Whatever it has enabled or attached ends when it closes. */
export async function connect(router: CdpRouter, { onEvent, onClose }: Listeners) {
  const transport = await router.addClient();
  const pending = new Map<number | undefined, Pending>();
  let lastId = 0;
  let isOpen = true;

  const send: Send = (sessionId, method, params = {}) =>
    new Promise((resolve, reject) => {
      if (!isOpen) throw noSuchSession();
      const id = ++lastId;
      transport.send({ id, sessionId, method, params });
      pending.set(id, { sessionId, resolve, reject });
    });

  function failPending(matches: (command: Pending) => boolean): void {
    for (const [id, command] of pending) {
      if (!matches(command)) continue;
      pending.delete(id);
      command.reject(noSuchSession());
    }
  }

  transport.onmessage = ({ id, sessionId, method, params = {}, result = {}, error }: CdpMessage) => {
    if (!isOpen) return;
    if (method) return onEvent(sessionId, method, params);
    const command = pending.get(id);
    pending.delete(id);
    if (error) command?.reject(new CdpError(error.message, error.code, error.data));
    else command?.resolve(result);
  };
  transport.onclose = () => {
    if (!isOpen) return;
    isOpen = false;
    failPending(() => true);
    onClose();
  };

  return {
    send,
    /** Chromium never answers what was sent to a session that has since been detached. */
    forgetSession: (detached: string) => failPending(({ sessionId }) => sessionId === detached),
    close: () => void (isOpen && transport.close()),
  };
}
