import type { Duplex } from 'node:stream';

/** Joins two connections until either ends. What one has already sent still reaches the other. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.pipe(to);
    from.on('error', () => to.destroy());
    from.once('close', () => to.end(() => to.destroy()));
    if (from.destroyed) to.destroy();
  }
}
