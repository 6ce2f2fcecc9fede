import type { Part } from '../../../protocol/commands/processes.ts';
import { Status, type Tone } from '../../ui/badge.tsx';
import { humanize, plural } from '../../ui/format.ts';

const TONES: Record<Part['state'], Tone> = {
  starting: 'warn',
  running: 'good',
  restarting: 'warn',
  stopped: 'bad',
  missing: 'bad',
};

export function PartState({ part }: { part: Part }) {
  return (
    <>
      <Status tone={TONES[part.state]}>{humanize(part.state)}</Status>
      {part.restarts > 0 && <span className="ml-2 text-muted text-xs">{plural(part.restarts, 'restart')}</span>}
      {part.last_failure && <span className="foreign block text-muted text-xs">{part.last_failure}</span>}
    </>
  );
}
