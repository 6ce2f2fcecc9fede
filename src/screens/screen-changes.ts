import { orAfter, pause } from '../base/waiting.ts';
import type { Directory, Screen } from './directory.ts';
import type { Control } from './lease.ts';
import type { Observation } from './observations.ts';
import { changesBetween, isRealChange } from './pictures/changes.ts';

const LOOK_EVERY_MS = 500;

/** Watches the pixels until `endsAt`. A screen that sleeps, or is hidden by a private takeover, shows no change. */
export async function watchScreenChanges(
  { directory, control }: { directory: Directory; control: Control },
  screen: Screen,
  endsAt: number,
  signal: AbortSignal,
): Promise<Observation[]> {
  const found: Observation[] = [];
  const nextLook = () => pause(Math.min(LOOK_EVERY_MS, endsAt - Date.now()), signal);
  const isHidden = async () => (await control.current(screen.id))?.private === true;

  while (Date.now() < endsAt) {
    await directory
      .withClient(screen, orAfter(signal, endsAt - Date.now() + 2 * LOOK_EVERY_MS), async (client) => {
        if (await isHidden()) return;
        const latest = await client.follow();
        for (let before = latest(); Date.now() < endsAt; ) {
          await nextLook();
          const now = latest();
          if (await isHidden()) return;
          const changes = changesBetween(before, now);
          before = now;
          if (!isRealChange(changes)) continue;
          const facts = { changed_pixels: changes.changedPixels, regions: changes.regions.slice(0, 3) };
          found.push({ type: 'screen_change', timestamp: Date.now(), ...facts });
        }
      })
      // The screen may be there again by the next look.
      .catch(() => {});
    await nextLook();
  }
  return found;
}
