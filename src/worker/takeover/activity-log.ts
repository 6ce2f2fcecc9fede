import { shorten } from '../../base/text.ts';
import { escapePageText } from '../../base/untrusted.ts';
import { type Activity, MAX_PERSON_STEPS, type PersonStep } from '../../protocol/commands/takeover.ts';
import type { Masker } from '../masking.ts';
import type { TakeoverState } from './state.ts';

const MAX_STEP_CHARACTERS = 200;

export type ActivityLog = ReturnType<typeof createActivityLog>;

/**
 * What a person has done in this takeover, for the agent's summary. `onStep` sends each step to the hub: at once in an
 * open takeover, and only afterwards in a private one.
 */
export function createActivityLog(takeover: TakeoverState, masker: Masker, onStep: (step: PersonStep) => void) {
  let epoch: number | undefined;
  let activity: Activity = { steps: [], omitted: 0 };
  let last: PersonStep | undefined;
  let sentCount = 0;

  function sendNewSteps(): void {
    for (const step of activity.steps.slice(sentCount)) onStep(step);
    sentCount = activity.steps.length;
  }

  return {
    /** An epoch identifies one takeover, so a switch between open and private keeps the log. */
    begin(nextEpoch: number): void {
      if (nextEpoch === epoch) return;
      epoch = nextEpoch;
      activity = { steps: [], omitted: 0 };
      last = undefined;
      sentCount = 0;
    },

    /** Does nothing unless a person has the wheel. */
    add({ kind, what }: PersonStep): void {
      if (takeover.mode === 'none') return;
      const step = { kind, what: shorten(escapePageText(masker.mask(what)), MAX_STEP_CHARACTERS) };
      if (step.kind === last?.kind && step.what === last.what) return;
      last = step;
      if (activity.steps.length < MAX_PERSON_STEPS) activity.steps.push(step);
      else activity.omitted++;
      if (takeover.mode === 'open') sendNewSteps();
    },

    end(): Activity {
      sendNewSteps();
      return activity;
    },
  };
}
