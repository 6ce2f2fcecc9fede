import { shorten } from '../../base/text.ts';
import { defuse } from '../../base/untrusted.ts';
import { type Activity, MAX_PERSON_STEPS, type PersonStep, personStepped } from '../../protocol/commands/takeover.ts';
import type { WorkerHost } from '../call.ts';
import { takeoverOf } from './state.ts';

const MAX_STEP_CHARACTERS = 200;

function createRecord(host: WorkerHost) {
  const takeover = takeoverOf(host);
  let epoch: number | undefined;
  let activity: Activity = { steps: [], omitted: 0 };
  let last: PersonStep | undefined;
  let reported = 0;

  function report(): void {
    for (const step of activity.steps.slice(reported)) host.emit(personStepped, step);
    reported = activity.steps.length;
  }

  return {
    begin(nextEpoch: number): void {
      if (nextEpoch === epoch) return;
      epoch = nextEpoch;
      activity = { steps: [], omitted: 0 };
      last = undefined;
      reported = 0;
    },

    /** Does nothing unless a person has the wheel. */
    add({ kind, what }: PersonStep): void {
      if (takeover.mode === 'none') return;
      const step = { kind, what: shorten(defuse(host.masker.mask(what)), MAX_STEP_CHARACTERS) };
      if (step.kind === last?.kind && step.what === last.what) return;
      last = step;
      if (activity.steps.length < MAX_PERSON_STEPS) activity.steps.push(step);
      else activity.omitted++;
      if (takeover.mode === 'open') report();
    },

    end(): Activity {
      report();
      return activity;
    },
  };
}

const records = new WeakMap<WorkerHost, ReturnType<typeof createRecord>>();

/** What a person has done in this takeover. Kept with the host, so that it outlasts a restart of Chromium. */
export function recordOf(host: WorkerHost) {
  const record = records.get(host) ?? createRecord(host);
  records.set(host, record);
  return record;
}
