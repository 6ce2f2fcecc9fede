import { useCallback, useState } from 'react';
import { getScreenStatus, takeControl } from '../../protocol/api/screens.ts';
import { hasCode } from '../api/client.ts';
import { useAction, useApi } from '../api/queries.ts';

const STATUS_MS = 5000;
/** The page may ask the driver for a file at any moment. */
const DRIVING_STATUS_MS = 1000;

function newViewerId(type: string): string {
  const id = Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join('-');
  sessionStorage.setItem(`viewer:${type}`, id);
  return id;
}

/** Who drives a screen, and the way to take over. The viewer's id belongs to the tab, so a reload keeps the wheel. */
export function useWheel(type: string) {
  const [viewer, setViewer] = useState(() => sessionStorage.getItem(`viewer:${type}`) ?? newViewerId(type));
  const [every, setEvery] = useState(STATUS_MS);
  const reading = useApi(getScreenStatus, { params: { type } }, { every });
  const taking = useAction(takeControl);

  // The last status outlives a hub that is away, but not a refusal: that ends the viewer's attempts to connect.
  const status = !reading.error || hasCode(reading.error, 'unavailable') ? reading.data : undefined;
  const driving = status?.controller?.viewer === viewer;
  const wanted = driving ? DRIVING_STATUS_MS : STATUS_MS;
  if (every !== wanted) setEvery(wanted);

  return {
    type,
    viewer,
    status,
    error: reading.error,
    driving,
    taking: taking.isPending,
    take: (options: { private?: boolean; force?: boolean }) =>
      taking.mutate({ params: { type }, body: { viewer, ...options } }),
    /** For when a duplicate of this tab has connected under the same id. */
    renewViewer: useCallback(() => setViewer(newViewerId(type)), [type]),
  };
}

export type Wheel = ReturnType<typeof useWheel>;
