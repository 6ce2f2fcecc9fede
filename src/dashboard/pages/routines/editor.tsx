import { ArrowDown, ArrowUp, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { putRoutine, type RoutineView } from '../../../protocol/api/routines.ts';
import type { Routine } from '../../../protocol/routine.ts';
import { call } from '../../api/client.ts';
import { useChange } from '../../api/queries.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Checkbox, Form, TextArea, TextField, type Values } from '../../ui/form.tsx';
import { humanize } from '../../ui/format.ts';
import { Section } from '../../ui/page.tsx';
import { showDone } from '../../ui/toasts.tsx';
import { Sentence, STEP_ROW, StepNumber } from './step-list.tsx';

/** The steps whose value a person can sensibly retype, with the label of that field. */
const EDITABLE: Partial<Record<Routine['steps'][number]['action'], string>> = {
  navigate: 'Address',
  open_tab: 'Address',
  type: 'Text',
  wait_for_text: 'Text',
  wait_for_text_gone: 'Text',
  verify_text: 'Text',
  verify_value: 'Value',
  verify_url: 'Address',
  verify_count: 'Count',
  ask_human: 'Message',
};

const textOf = (values: Values, name: string) => values.text(name).replaceAll('\r\n', '\n');

function ValueField({ value = '', ...rest }: { name: string; label: string; bare?: boolean; value?: string }) {
  const Field = value.includes('\n') ? TextArea : TextField;
  return <Field {...rest} defaultValue={value} />;
}

/** `order` has the original index of each step that is kept. */
function edited({ routine }: RoutineView, order: number[], values: Values): Routine {
  const params = Object.entries(routine.params).map(([name, param]) => {
    const isAsked = param.password || values.checked(`required:${name}`);
    return [name, { ...param, default: isAsked ? undefined : textOf(values, `default:${name}`) }];
  });
  const steps = order.flatMap((index) => {
    const step = routine.steps[index];
    if (!step) return [];
    return values.checked(`step:${index}`) ? { ...step, value: textOf(values, `step:${index}`) } : step;
  });
  // A parameter goes with the last step that used it.
  const used = params.filter(([name]) => new RegExp(`\\{\\{${name}[|}]`).test(JSON.stringify(steps)));
  return { ...routine, description: values.optional('description'), params: Object.fromEntries(used), steps };
}

interface StepsProps {
  routine: RoutineView;
  order: number[];
  onChange(order: number[]): void;
}

function EditableSteps({ routine: { routine, sentences, params }, order, onChange }: StepsProps) {
  const without = (index: number) => order.filter((other) => other !== index);
  const move = (index: number, place: number) => onChange(without(index).toSpliced(place, 0, index));
  return (
    <ol className="card divide-y">
      {order.map((index, place) => {
        const { action, value, password } = routine.steps[index] ?? {};
        const label = action && !password && typeof value === 'string' && EDITABLE[action];
        const step = `step ${place + 1}`;
        return (
          <li key={index} className={`${STEP_ROW} flex-wrap`}>
            <StepNumber number={place + 1} />
            <div className="flex min-w-0 flex-1 basis-48 flex-col gap-1.5">
              <Sentence text={sentences[index] ?? ''} params={Object.keys(params)} />
              {label && <ValueField bare name={`step:${index}`} label={`${label} of ${step}`} value={value} />}
            </div>
            <div className="ml-auto flex self-start">
              <IconButton
                label={`Move ${step} up`}
                icon={ArrowUp}
                disabled={place === 0}
                onClick={() => move(index, place - 1)}
              />
              <IconButton
                label={`Move ${step} down`}
                icon={ArrowDown}
                disabled={place === order.length - 1}
                onClick={() => move(index, place + 1)}
              />
              <IconButton
                label={`Remove ${step}`}
                icon={Trash2}
                disabled={order.length === 1}
                onClick={() => onChange(without(index))}
              />
            </div>
          </li>
        );
      })}
    </ol>
  );
}

function EditableParams({ params }: Pick<RoutineView, 'params'>): ReactNode {
  const editable = Object.entries(params).filter(([, { password }]) => !password);
  if (editable.length === 0) return null;
  return (
    <Section title="Parameters" about="A run that gives no other value uses these.">
      {editable.map(([name, param]) => (
        <div key={name} className="flex max-w-xl flex-col gap-1.5">
          <ValueField name={`default:${name}`} label={humanize(name)} value={param.default} />
          <Checkbox
            name={`required:${name}`}
            label={`Ask for ${name} at each run instead`}
            defaultChecked={param.default === undefined}
          />
        </div>
      ))}
    </Section>
  );
}

export function RoutineEditor({ routine: latest, onClose }: { routine: RoutineView; onClose(): void }) {
  // The hub refuses the save if someone has changed the routine since this revision.
  const [routine] = useState(latest);
  const [order, setOrder] = useState(() => routine.sentences.map((_, index) => index));
  const [asYaml, setAsYaml] = useState(false);
  const [touched, setTouched] = useState(false);

  const save = (values: Values) => {
    // JSON is YAML too.
    const yaml = asYaml ? values.text('yaml') : JSON.stringify(edited(routine, order, values));
    return call(putRoutine, { params: { name: routine.name }, body: { yaml, revision: routine.revision } });
  };
  const action = useChange(save, {
    inline: true,
    onDone() {
      showDone('Saved.');
      onClose();
    },
  });
  const footer = (
    <div className="flex flex-wrap gap-2">
      <Button type="submit" look="primary" busy={action.isPending}>
        Save
      </Button>
      <Button disabled={action.isPending} onClick={onClose}>
        Cancel
      </Button>
      {!touched && (
        <Button look="quiet" className="ml-auto" onClick={() => setAsYaml(!asYaml)}>
          {asYaml ? 'Edit as a form' : 'Edit as YAML'}
        </Button>
      )}
    </div>
  );
  const reorder = (changed: number[]) => {
    setTouched(true);
    setOrder(changed);
  };

  return (
    <div onInput={() => setTouched(true)}>
      <Form onSubmit={(values) => action.mutate(values)} error={action.error} footer={footer}>
        {asYaml ? (
          <TextArea
            name="yaml"
            label="YAML"
            rows={28}
            wrap="off"
            spellCheck={false}
            autoCapitalize="none"
            className="[&_textarea]:font-mono"
            defaultValue={routine.yaml}
          />
        ) : (
          <>
            <TextField
              name="description"
              label="Description"
              maxLength={1000}
              defaultValue={routine.description ?? ''}
              hint="Agents choose a routine by it."
            />
            <Section title="Steps" about="In a text, {{name}} stands for that parameter.">
              <EditableSteps routine={routine} order={order} onChange={reorder} />
            </Section>
            <EditableParams params={routine.params} />
          </>
        )}
      </Form>
    </div>
  );
}
