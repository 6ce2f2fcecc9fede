import { formatSize } from '../../../protocol/file-name.ts';
import type { HealthReading, UnitStatus, UnitSummary } from '../../../protocol/ops-replies.ts';
import { Status, type Tone } from '../../ui/badge.tsx';
import { Code } from '../../ui/copy.tsx';
import { humanize } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { Clock } from '../../ui/time.tsx';

const TONES: Record<string, Tone> = { active: 'good', failed: 'bad', inactive: 'neutral' };

export function UnitState({ unit: { state, sub_state } }: { unit: UnitSummary }) {
  const detail = [state, 'dead'].includes(sub_state) ? '' : ` (${sub_state})`;
  return <Status tone={TONES[state] ?? 'info'}>{humanize(state) + detail}</Status>;
}

function localTime(iso: string): string {
  const at = new Date(iso);
  const dateStyle = at.toDateString() === new Date().toDateString() ? undefined : 'short';
  return at.toLocaleString(undefined, { dateStyle, timeStyle: 'medium', hourCycle: 'h23' });
}

function healthFacts(health: HealthReading) {
  return {
    'Its memory': health.unit_memory_bytes !== null && formatSize(health.unit_memory_bytes),
    'Free memory': `${formatSize(health.memory_available_bytes)} of ${formatSize(health.memory_total_bytes)}`,
    Load: `${health.load_average.join(', ')} on ${health.cpu_count} cores`,
  };
}

export function UnitFacts({ status, health }: { status: UnitStatus; health?: HealthReading }) {
  const failure = status.last_failure;
  const facts = {
    State: <UnitState unit={status} />,
    'At boot': humanize(status.unit_file_state),
    Process: status.pid,
    'Last start': status.last_start && <Clock at={status.last_start} />,
    'Last failure': failure && (
      <>
        {failure.at && <Clock at={failure.at} />} {failure.result} {failure.exit_status || ''}
      </>
    ),
    ...(health && healthFacts(health)),
  };
  const log = status.log_lines.map((line) => line.replace(/^\S+Z/, localTime));
  return (
    <div className="flex flex-col gap-4">
      <Facts facts={facts} />
      {log.length > 0 ? (
        <Code>{log.join('\n')}</Code>
      ) : (
        <p className="text-muted">{status.log_note ?? 'No log lines.'}</p>
      )}
    </div>
  );
}
