import type RFB from '@novnc/novnc';
import { type RefObject, useEffect, useState } from 'react';
import { VIEWER_CLOSE, watchScreen } from '../../protocol/api/screens.ts';
import { urlOf } from '../api/client.ts';
import { refreshPage } from '../api/queries.ts';
import type { Wheel } from './use-wheel.ts';

const FIRST_RETRY_MS = 300;
const LAST_RETRY_MS = 5000;

export interface Size {
  width: number;
  height: number;
}

interface Connection {
  /** Present while connected. */
  rfb: RFB | undefined;
  /** Of the remote screen, in its own pixels. */
  size: Size;
  /** noVNC could not be loaded, as after an upgrade of the hub. A browser does not try a failed module again. */
  needsReload: boolean;
}

/** Draws a screen into `frame` for as long as it is accessible, and connects again by itself when it is cut off. */
export function useConnection(frame: RefObject<HTMLElement | null>, wheel: Wheel): Connection {
  const { type, viewer, renewViewer, driving } = wheel;
  const accessible = wheel.status?.accessible === true;
  const [rfb, setRfb] = useState<RFB>();
  const [needsReload, setNeedsReload] = useState(false);
  const [size, setSize] = useState<Size>({ width: 1280, height: 800 });

  useEffect(() => {
    const target = frame.current;
    if (!accessible || !target) return;
    let ended = false;
    let open: RFB | undefined;
    let retry: number | undefined;
    let delay = FIRST_RETRY_MS;

    const connectLater = () => {
      if (ended) return;
      setRfb(undefined);
      void refreshPage();
      retry = window.setTimeout(connect, delay);
      delay = Math.min(delay * 2, LAST_RETRY_MS);
    };

    const connect = async () => {
      const Client = (await import('@novnc/novnc').catch(() => undefined))?.default;
      if (!Client) return setNeedsReload(true);
      if (ended) return;
      const path = urlOf(watchScreen, { params: { type }, query: { viewer } });
      const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + path);
      socket.addEventListener('close', ({ code }) => code === VIEWER_CLOSE.replaced && !ended && renewViewer());
      const client = new Client(target, socket);
      Object.assign(client, { viewOnly: true, scaleViewport: true, background: 'none', qualityLevel: 8 });
      open = client;
      client.addEventListener('connect', () => {
        delay = FIRST_RETRY_MS;
        setRfb(client);
      });
      client.addEventListener('disconnect', () => {
        open = undefined;
        connectLater();
      });
    };

    const resizes = new MutationObserver(() => {
      const canvas = target.querySelector('canvas');
      if (canvas?.width) setSize({ width: canvas.width, height: canvas.height });
    });
    resizes.observe(target, { subtree: true, attributeFilter: ['width', 'height'] });
    void connect();

    return () => {
      ended = true;
      clearTimeout(retry);
      resizes.disconnect();
      open?.disconnect();
      setRfb(undefined);
    };
  }, [frame, accessible, type, viewer, renewViewer]);

  useEffect(() => {
    if (rfb) rfb.viewOnly = !driving;
  }, [rfb, driving]);

  return { rfb, size, needsReload };
}
