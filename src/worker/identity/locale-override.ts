import type { ConnectOverCDPTransport } from 'playwright-core';

/** Playwright's own ids count up from 1. */
const FIRST_ID = 2 ** 30;

interface Message {
  id?: number;
  method?: string;
  params?: { sessionId?: string; targetInfo?: { type: string } };
}

/**
 * Without a language pack, Chromium formats numbers and dates as en-US whatever its flags say. This overrides that in
 * each page and frame while it still waits for Playwright, so before its first script; workers share its process.
 */
export function withLocale(inner: ConnectOverCDPTransport, locale: string | undefined): ConnectOverCDPTransport {
  if (!locale) return inner;
  const outer: ConnectOverCDPTransport = { send: (message) => inner.send(message), close: () => inner.close() };
  const params = { locale: new Intl.Locale(locale).baseName.replaceAll('-', '_') };
  let nextId = FIRST_ID;
  inner.onclose = (reason) => outer.onclose?.(reason);
  inner.onmessage = (message: Message) => {
    if ((message.id ?? 0) >= FIRST_ID) return;
    const { sessionId, targetInfo } = message.params ?? {};
    if (message.method === 'Target.attachedToTarget' && /page|iframe|worker/.test(targetInfo?.type ?? '')) {
      inner.send({ id: nextId++, sessionId, method: 'Emulation.setLocaleOverride', params });
    }
    outer.onmessage?.(message);
  };
  return outer;
}
