import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { SessionDeps } from '../session/feature.ts';

function readOrigins(path: string): string[] {
  try {
    return z.array(z.url()).parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return [];
  }
}

const originOf = (address: string) => (/^https?:/.test(address) ? URL.parse(address)?.origin : undefined);

/** True of all origins of one site, and of a few others. */
const endsAlike = (...origins: string[]) =>
  new Set(origins.map((origin) => new URL(origin).hostname.split('.').slice(-2).join('.'))).size === 1;

export type KnownOrigins = ReturnType<typeof trackOrigins>;

/** Chromium does not list the origins that have storage, so the profile keeps a list of those that may. */
export function trackOrigins({ context, host }: SessionDeps) {
  const path = join(host.spec.paths.profile, 'wheelhouse-origins.json');
  /** With how often each has been opened since this start. */
  const origins = new Map(readOrigins(path).map((origin) => [origin, 0]));

  function save(): void {
    try {
      writeFileSync(`${path}.new`, JSON.stringify([...origins.keys()]));
      renameSync(`${path}.new`, path);
    } catch (error) {
      host.log(`The list of origins could not be saved: ${messageOf(error)}`);
    }
  }

  function remember(seen: string[]): void {
    const before = origins.size;
    for (const origin of seen) origins.set(origin, (origins.get(origin) ?? 0) + 1);
    if (origins.size > before) save();
  }

  context.on('framenavigated', (frame) => {
    const [origin, top] = [originOf(frame.url()), originOf(frame.page().url())];
    // A frame of another site has storage apart, under the page that holds it.
    if (origin && top && endsAlike(origin, top)) remember([origin]);
  });

  function isOpen(origin: string): boolean {
    const holders = [...context.pages().flatMap((page) => page.frames()), ...context.serviceWorkers()];
    return holders.some((holder) => originOf(holder.url()) === origin);
  }

  return {
    remember,
    all: () => [...origins.keys()],

    /** Call it before looking into an origin, and its result if that was empty. One that may have been written stays. */
    prepareToForget(origin: string): () => void {
      const [wasOpen, visits] = [isOpen(origin), origins.get(origin)];
      return () => {
        if (wasOpen || origins.get(origin) !== visits) return;
        origins.delete(origin);
        save();
      };
    },
  };
}
