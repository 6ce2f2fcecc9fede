import type { BrowserView } from '../../../protocol/api/browsers.ts';
import { Badge, Status, type Tone } from '../../ui/badge.tsx';
import { humanize } from '../../ui/format.ts';

const TONES: Record<BrowserView['health'], Tone> = { green: 'good', yellow: 'warn', red: 'bad', off: 'neutral' };

export function isAwake({ state }: BrowserView): boolean {
  return state === 'running' || state === 'starting';
}

export function Health({ browser: { state, health, parts } }: { browser: BrowserView }) {
  const ailing = state === 'running' && health !== 'green' && parts.find((part) => part.state !== 'running');
  return <Status tone={TONES[health]}>{humanize(ailing ? `${ailing.name} ${ailing.state}` : state)}</Status>;
}

/** What sets a browser apart from the usual kind. */
export function Traits({ browser }: { browser: BrowserView }) {
  return (
    <>
      {!browser.persistent && <Badge>One-off</Badge>}
      {browser.headless && <Badge>Headless</Badge>}
    </>
  );
}
