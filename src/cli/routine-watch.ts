import { WheelhouseError } from '../base/errors.ts';
import { pause } from '../base/waiting.ts';
import { cancelRun, getRun, type RunView } from '../protocol/api/routines.ts';
import { LOCAL_SCHEME } from '../protocol/local-authority.ts';
import { print } from './command.ts';
import { type HubClient, type HubOptions, hubClient } from './hub-client.ts';
import { progressLines } from './routine-report.ts';

const POLL_MS = 300;
/** A run outlives a restart of the hub, so the command does too. */
const OUTAGE_MS = 120_000;

export const isUnderWay = ({ state }: RunView) => state === 'queued' || state === 'running' || state === 'paused';

/** Prints a run's progress until it ends or stops. Ctrl-C cancels it, so that nothing goes on unwatched. */
export async function watchRun(first: HubClient, started: RunView, sentences: string[], options: HubOptions) {
  const say = (lines: string[]) => lines.length > 0 && !options.json && print(options, undefined, lines);
  const isLocal = first.headers.authorization?.startsWith(LOCAL_SCHEME);
  let [hub, run, heardAt] = [first, started, Date.now()];
  let [interrupted, lostHub] = [false, false];
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      interrupted = true;
      say(['Cancelling after this step.']);
    });
  }

  say([`Run ${run.id} of ${run.routine} has started.`, ...progressLines(undefined, run, sentences, hub.url)]);
  while (isUnderWay(run)) {
    await pause(POLL_MS);
    try {
      // A local hub has another key after a restart. None is started here: it would take the folder from a service.
      if (lostHub && isLocal) hub = hubClient(options);
      const latest = await hub.call(interrupted ? cancelRun : getRun, { params: { id: run.id } });
      say(progressLines(run, latest, sentences, hub.url));
      [run, heardAt, lostHub] = [latest, Date.now(), false];
    } catch (error) {
      if (!(error instanceof WheelhouseError)) throw error;
      lostHub =
        /^(unavailable|outcome_unknown)$/.test(error.code) || (error.code === 'unauthenticated' && isLocal === true);
      // The run ended just before it was to be cancelled.
      if (interrupted && error.code === 'failed_precondition') interrupted = false;
      else if (!lostHub || Date.now() - heardAt > OUTAGE_MS) {
        const next = `The run may go on: wheelhouse routine status ${run.id}`;
        throw new WheelhouseError(error.code, error.message, { next });
      }
    }
  }
  return { hub, run };
}
