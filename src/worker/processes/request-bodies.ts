import type { ConnectOverCDPTransport } from 'playwright-core';

const MAX_REPORTED_BODY_BYTES = 4 * 1024 ** 2;

/** Unless told a limit, Chromium reports each request with its whole body, and a large one stalls the browser. */
export function withoutLargeBodies(transport: ConnectOverCDPTransport): ConnectOverCDPTransport {
  const send = transport.send.bind(transport);
  transport.send = (message: { method?: string; params?: object }) => {
    if (message.method !== 'Network.enable') return send(message);
    send({ ...message, params: { maxPostDataSize: MAX_REPORTED_BODY_BYTES, ...message.params } });
  };
  return transport;
}
