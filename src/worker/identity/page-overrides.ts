import type { ConnectOverCDPTransport } from 'playwright-core';

/** Playwright's own ids count up from 1. */
const FIRST_ID = 2 ** 30;

// An override takes hold only with a figure in it. This is the 10 Mbit/s that pages are told at most; it slows nothing.
const ONLINE = {
  offline: false,
  latency: 0,
  downloadThroughput: 1_250_000,
  uploadThroughput: -1,
  connectionType: 'ethernet',
};

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: { sessionId?: string; targetInfo?: { type: string }; offline?: boolean };
}

/**
 * Corrects two things that no flag can, in each page, frame and worker while it still waits for Playwright, and so
 * before its first script. A sandbox has no network interface, which Chromium takes for being offline. And without a
 * language pack it formats numbers and dates as en-US, whatever its locale.
 */
export function withPageOverrides(inner: ConnectOverCDPTransport, locale: string | undefined): ConnectOverCDPTransport {
  let nextId = FIRST_ID;
  const tell = (sessionId: string | undefined, method: string, params: object) =>
    inner.send({ id: nextId++, sessionId, method, params });

  const outer: ConnectOverCDPTransport = {
    send(message: Message) {
      inner.send(message);
      // Ending an emulated outage also ends our override.
      if (message.method === 'Network.emulateNetworkConditions' && message.params?.offline === false) {
        tell(message.sessionId, 'Network.overrideNetworkState', ONLINE);
      }
    },
    close: () => inner.close(),
  };
  inner.onclose = (reason) => outer.onclose?.(reason);
  inner.onmessage = (message: Message) => {
    if ((message.id ?? 0) >= FIRST_ID) return;
    const { sessionId, targetInfo } = message.params ?? {};
    if (message.method === 'Target.attachedToTarget' && /page|iframe|worker/.test(targetInfo?.type ?? '')) {
      tell(sessionId, 'Network.overrideNetworkState', ONLINE);
      if (locale) tell(sessionId, 'Emulation.setLocaleOverride', { locale: locale.replaceAll('-', '_') });
    }
    outer.onmessage?.(message);
  };
  return outer;
}
