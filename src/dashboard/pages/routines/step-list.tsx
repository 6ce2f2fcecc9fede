import type { RoutineView } from '../../../protocol/api/routines.ts';
import { splitTemplate } from '../../../protocol/routine.ts';
import { humanize, unmask } from '../../ui/format.ts';

/** A step in plain words, with each parameter marked. */
export function Sentence({ text, params }: { text: string; params: string[] }) {
  return (
    <span className="foreign min-w-0 flex-1">
      {splitTemplate(unmask(text), params).map((part, index) =>
        typeof part === 'string' ? (
          part
        ) : (
          // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one sentence never move
          <var key={index} className="rounded-sm bg-sea-wash px-1 font-semibold text-sea not-italic">
            {humanize(part.param)}
          </var>
        ),
      )}
    </span>
  );
}

export const STEP_ROW = 'flex items-baseline gap-3 px-3 py-2';

export function StepNumber({ number }: { number: number }) {
  return <span className="w-5 shrink-0 text-right text-muted tabular-nums">{number}</span>;
}

export function StepList({ routine: { sentences, params } }: { routine: RoutineView }) {
  return (
    <ol className="card divide-y">
      {sentences.map((sentence, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a step has no identity but its number
        <li key={index} className={STEP_ROW}>
          <StepNumber number={index + 1} />
          <Sentence text={sentence} params={Object.keys(params)} />
        </li>
      ))}
    </ol>
  );
}
