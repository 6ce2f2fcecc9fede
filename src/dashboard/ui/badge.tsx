import type { ReactNode } from 'react';
import { classes } from './classes.ts';

export type Tone = 'neutral' | 'info' | 'good' | 'warn' | 'bad';

export const TONE_COLOURS: Record<Tone, string> = {
  neutral: 'bg-sunken text-muted',
  info: 'bg-sea-wash text-sea',
  good: 'bg-good-wash text-good',
  warn: 'bg-brass-wash text-brass-ink',
  bad: 'bg-bad-wash text-bad',
};

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={classes(
        'inline-flex shrink-0 items-center gap-1 whitespace-nowrap rounded-sm px-1.5 py-px font-medium text-xs',
        TONE_COLOURS[tone],
      )}
    >
      {children}
    </span>
  );
}

/** Each has its own shape, for those who cannot tell the colours apart. */
const STATUS_DOTS: Record<Tone, string> = {
  neutral: 'rounded-full border-[1.5px] border-edge',
  info: 'animate-pulse rounded-full bg-sea',
  good: 'rounded-full bg-good',
  warn: 'rotate-45 bg-brass ring-1 ring-brass-ink/50',
  bad: 'bg-bad',
};

/** A coloured dot with a label. */
export function Status({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className="inline-flex shrink-0 items-center gap-1.5 whitespace-nowrap">
      <span className={classes('size-2 shrink-0', STATUS_DOTS[tone])} />
      {children}
    </span>
  );
}
