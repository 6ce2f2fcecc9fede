import { useNavigate } from '@tanstack/react-router';
import { Plus, Repeat } from 'lucide-react';
import { useState } from 'react';
import type { BrowserView } from '../../../protocol/api/browsers.ts';
import { listRecentSteps, type RecentStepView, saveRoutine } from '../../../protocol/api/routines.ts';
import { call } from '../../api/client.ts';
import { fieldError } from '../../api/errors.ts';
import { useChange } from '../../api/queries.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog, FormDialog } from '../../ui/dialog.tsx';
import { Checkbox, TextField, type Values } from '../../ui/form.tsx';
import { plural, unmask } from '../../ui/format.ts';
import { Notice } from '../../ui/notice.tsx';
import { Clock } from '../../ui/time.tsx';

/** `Due date` becomes `Due_date`, so that nobody has to learn what a name may hold. */
const toName = (text: string) => text.trim().replace(/\s+/g, '_');

/** The latest task: from the last address that was opened. */
const usualChoice = (steps: RecentStepView[]) =>
  steps
    .slice(
      Math.max(
        0,
        steps.findLastIndex((step) => step.navigates),
      ),
    )
    .map(({ id }) => id);

const scrollToEnd = (list: HTMLElement | null) =>
  void requestAnimationFrame(() => list?.scrollTo(0, list.scrollHeight));

interface ChooserProps {
  steps: RecentStepView[];
  chosen: number[];
  onChange(chosen: number[]): void;
}

function StepChooser({ steps, chosen, onChange }: ChooserProps) {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-semibold">Steps</legend>
      <ol ref={scrollToEnd} className="relative max-h-64 divide-y overflow-y-auto rounded border">
        {steps.map(({ id, sentence, at, actor_name, actor_kind }, index) => (
          <li key={id} className="flex items-start gap-2 py-1.5 pr-1 pl-2">
            <label className="flex min-w-0 flex-1 gap-2">
              <input
                type="checkbox"
                className="mt-0.5 size-4 shrink-0 accent-sea"
                checked={chosen.includes(id)}
                onChange={({ target }) =>
                  onChange(target.checked ? [...chosen, id] : chosen.filter((other) => other !== id))
                }
              />
              <span className="min-w-0">
                <span className="foreign line-clamp-3">{unmask(sentence)}</span>
                <span className="foreign block text-muted text-xs">
                  <Clock at={at} />, {actor_name}
                  {actor_kind === 'person' && ', by hand'}
                </span>
              </span>
            </label>
            <Button
              size="small"
              look="quiet"
              aria-label={`From here: step ${index + 1}`}
              onClick={() => onChange(steps.slice(index).map((step) => step.id))}
            >
              From here
            </Button>
          </li>
        ))}
      </ol>
    </fieldset>
  );
}

/** A row for each value of the chosen steps. The value can be cut down to the part that changes. */
function ParamRows({ examples, extra }: { examples: string[]; extra: number }) {
  const keys = [...examples.map((value) => `=${value}`), ...Array.from({ length: extra }, (_, index) => `+${index}`)];
  return keys.map((key, index) => (
    <div key={key} className="grid grid-cols-[3fr_2fr] gap-2">
      <TextField
        bare
        name={`value:${index}`}
        label={`Value ${index + 1}`}
        placeholder="A value in those steps"
        defaultValue={examples[index]}
        readOnly={examples[index]?.includes('\n')}
      />
      <TextField
        bare
        name={`param:${index}`}
        label={`Parameter for value ${index + 1}`}
        placeholder="Stays the same"
        maxLength={40}
      />
    </div>
  ));
}

function paramsOf(values: Values, examples: string[], extra: number): Record<string, string> {
  const params = new Map<string, string>();
  for (let index = 0; index < examples.length + extra; index++) {
    const name = toName(values.text(`param:${index}`));
    if (name === '') continue;
    if (params.has(name)) throw fieldError(`param:${index}`, 'Another value has that name.');
    // A one-line field drops line breaks.
    const example = examples[index];
    params.set(name, example?.includes('\n') ? example : values.text(`value:${index}`));
  }
  return Object.fromEntries(params);
}

function SaveDialog({ browserId, steps, onClose }: { browserId: string; steps: RecentStepView[]; onClose(): void }) {
  const navigate = useNavigate();
  const [chosen, setChosen] = useState(() => usualChoice(steps));
  const [extra, setExtra] = useState(0);
  const picked = steps.filter(({ id }) => chosen.includes(id));
  const examples = [...new Set(picked.flatMap(({ values }) => values))];

  const save = async (values: Values) => {
    if (picked.length === 0) throw new Error('Choose at least one step.');
    const body = {
      name: toName(values.text('name')),
      description: values.optional('description'),
      browser_id: browserId,
      step_ids: picked.map(({ id }) => id),
      params: paramsOf(values, examples, extra),
      replace: values.checked('replace'),
    };
    return call(saveRoutine, { body });
  };
  const action = useChange(save, {
    inline: true,
    onDone: ({ name }) => navigate({ to: '/routines/$name', params: { name } }),
  });

  return (
    <FormDialog
      title="Save as a routine"
      submit={`Save ${plural(picked.length, 'step')}`}
      action={action}
      onClose={onClose}
      onSubmit={(values) => action.mutate(values)}
    >
      <TextField name="name" label="Name" required maxLength={48} placeholder="file_ticket" />
      <TextField
        name="description"
        label="Description"
        maxLength={1000}
        placeholder="What it does; agents choose a routine by it"
      />
      <StepChooser steps={steps} chosen={chosen} onChange={setChosen} />
      {picked[0] && !picked[0].navigates && (
        <Notice tone="warn" title="The first step opens no address">
          A run will start on whichever page the browser shows then.
        </Notice>
      )}
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="font-semibold">What changes from run to run?</legend>
        <p className="text-muted text-xs">
          Name a value to make it a parameter. If only a part of it changes, cut it down to that part.
        </p>
        <div aria-hidden className="grid grid-cols-[3fr_2fr] gap-2 font-semibold text-xs">
          <span>Value this time</span>
          <span>Parameter's name</span>
        </div>
        <ParamRows examples={examples} extra={extra} />
        <Button size="small" icon={Plus} className="self-start" onClick={() => setExtra(extra + 1)}>
          Another value
        </Button>
      </fieldset>
      <Checkbox name="replace" label="Replace a routine of that name" />
    </FormDialog>
  );
}

/** The steps are read once, when the button is pressed, so that the list holds still while an agent works on. */
export function SaveStepsButton({ browser }: { browser: BrowserView }) {
  const [steps, setSteps] = useState<RecentStepView[]>();
  const open = useChange(() => call(listRecentSteps, { params: { id: browser.id } }), {
    onDone: ({ items }) => setSteps(items),
  });
  const close = () => setSteps(undefined);
  if (!useHasRole('operator') || browser.access === 'watch') return null;
  return (
    <>
      <Button size="small" icon={Repeat} busy={open.isPending} onClick={() => open.mutate(undefined)}>
        Save as a routine
      </Button>
      {steps?.length === 0 && (
        <Dialog title="No steps to save" onClose={close}>
          <p>
            Let an agent do the task, or take the wheel and do it yourself. Steps are kept for a limited time, and
            nothing is kept of a private takeover.
          </p>
        </Dialog>
      )}
      {steps?.[0] && <SaveDialog browserId={browser.id} steps={steps} onClose={close} />}
    </>
  );
}
