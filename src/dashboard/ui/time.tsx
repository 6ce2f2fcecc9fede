import { useEffect, useState } from 'react';
import { formatRelative } from './format.ts';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: 'full', timeStyle: 'long' });

/** Renders again at each interval. Returns a number that changes each time. */
export function useTick(intervalMs: number | undefined): number {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    if (intervalMs === undefined) return;
    const timer = setInterval(() => document.hidden || setTick(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return tick;
}

function Timestamp({ at, children }: { at: number; children: string }) {
  return (
    <time dateTime={new Date(at).toISOString()} title={full.format(at)} className="whitespace-nowrap tabular-nums">
      {children}
    </time>
  );
}

export function Relative({ at }: { at: number }) {
  useTick(15_000);
  return <Timestamp at={at}>{formatRelative(at, Date.now())}</Timestamp>;
}

/** The time of day, after the date unless that is today. */
export function Clock({ at }: { at: number }) {
  const today = new Date(at).toDateString() === new Date().toDateString();
  return <Timestamp at={at}>{today ? clock.format(at) : `${day.format(at)} ${clock.format(at)}`}</Timestamp>;
}
