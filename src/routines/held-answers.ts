import type { Step } from '../protocol/step.ts';

/** The worker reports the answer to a request that was held for approval as a `wait` with `submit`. */
const isAnswer = ({ action, options }: Step) => action === 'wait' && options?.submit === true;

/** Joins each such answer to the step before it, which then reads as if its request had never been held. */
export function withAnswers<Done extends { step: Step }>(all: readonly Done[]): Done[] {
  const joined: Done[] = [];
  for (const done of all) {
    const cause = joined.at(-1);
    if (!isAnswer(done.step)) joined.push(done);
    else if (cause) {
      // While the request was held, the form was of course still filled in.
      const { fieldsCleared: _, ...before } = cause.step.result;
      const result = { ...before, ...done.step.result };
      joined[joined.length - 1] = { ...cause, step: { ...cause.step, result } };
    }
  }
  return joined;
}
