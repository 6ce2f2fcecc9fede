import { setFlagsFromString } from 'node:v8';

/**
 * A call runs much code once each, and then waits. Node 20 would optimise all of it over the first thousands of calls,
 * which costs a fifth of the hub's CPU and wins next to nothing. Loops over pixels still get there within a picture.
 * Later versions of V8 decide in another way, and lack these flags.
 */
export function optimiseOnlyHotCode(): void {
  if (!process.versions.v8.startsWith('11.')) return;
  setFlagsFromString('--ticks-before-optimization=30');
  setFlagsFromString('--max-bytecode-size-for-early-opt=0');
}
