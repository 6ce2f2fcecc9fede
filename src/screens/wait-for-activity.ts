import { pause, withTimeout } from '../base/waiting.ts';
import type { Directory, Screen } from './directory.ts';
import type { Control } from './lease.ts';
import type { Observation, Observations } from './observations.ts';
import { changesBetween, isRealChange } from './pictures/changes.ts';

const POLL_MS = 500;

interface Deps {
  directory: Directory;
  control: Control;
  observations: Observations;
}

/**
 * Waits until an observation is stored, the pixels change, or `endsAt`. Returns the change of pixels, if there was one,
 * since that is not stored. A screen that sleeps, or is hidden by a private takeover, shows no change.
 */
export async function waitForActivity(
  { directory, control, observations }: Deps,
  screen: Screen,
  endsAt: number,
  signal: AbortSignal,
): Promise<Observation[]> {
  const since = Date.now();
  const found: Observation[] = [];
  const nextPoll = () => pause(Math.min(POLL_MS, endsAt - Date.now()), signal);
  const isHidden = async () => (await control.current(screen.id))?.private === true;
  const isOver = async () =>
    found.length > 0 || Date.now() >= endsAt || (await observations.list(screen.id, { since, limit: 1 })).length > 0;

  while (!(await isOver())) {
    await directory
      .withClient(screen, withTimeout(signal, endsAt - Date.now() + 2 * POLL_MS), async (client) => {
        if (await isHidden()) return;
        const latest = await client.follow();
        for (let before = latest(); !(await isOver()); ) {
          await nextPoll();
          const now = latest();
          if (await isHidden()) return;
          const changes = changesBetween(before, now);
          before = now;
          if (!isRealChange(changes)) continue;
          const facts = { changed_pixels: changes.changedPixels, regions: changes.regions.slice(0, 3) };
          found.push({ type: 'screen_change', timestamp: Date.now(), ...facts });
        }
      })
      // The screen may be there again by the next poll.
      .catch(() => {});
    if (!(await isOver())) await nextPoll();
  }
  return found;
}
