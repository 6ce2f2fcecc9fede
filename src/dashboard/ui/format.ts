const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59.95 * SECOND) return `${(ms / SECOND).toFixed(1)} s`;
  const seconds = Math.round(ms / SECOND);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** A place in a video, such as `1:05`. */
export function formatPlayTime(ms: number): string {
  const seconds = Math.floor(ms / SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `5 min ago` or `in 3 days`. */
export function formatRelative(at: number, now: number): string {
  const gap = Math.abs(at - now);
  // A few seconds ahead is a clock that is a little off, not the future.
  if (gap < 45 * SECOND) return at - now > 15 * SECOND ? 'in under a minute' : 'just now';
  let amount = plural(Math.round(gap / DAY), 'day');
  if (gap < 59.5 * MINUTE) amount = `${Math.round(gap / MINUTE)} min`;
  else if (gap < 23.5 * HOUR) amount = plural(Math.round(gap / HOUR), 'hour');
  return at > now ? `in ${amount}` : `${amount} ago`;
}

/** `stale_ref` becomes `Stale ref`. */
export function humanize(name: string): string {
  const words = name.replace(/[_.-]+/g, ' ');
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Shows control characters and changes of direction as a mark, so that a text cannot read as another. */
export function unmask(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}
