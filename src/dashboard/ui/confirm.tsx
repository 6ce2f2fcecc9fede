import { type ReactNode, useState } from 'react';
import { useChange } from '../api/queries.ts';
import { Button, type ButtonProps } from './button.tsx';
import { FormDialog } from './dialog.tsx';

interface Question {
  /** Such as `Revoke`. */
  verb: string;
  /** The name of what it is done to. */
  subject: string;
  /** The dialog's heading, if the verb and the subject do not say enough. */
  title?: string;
  /** By default `danger`. */
  look?: ButtonProps['look'];
  run(): Promise<unknown>;
  /** What will follow. */
  children: ReactNode;
}

/** Asks before something that cannot be undone, or that changes what someone may do. */
export function Confirm({
  verb,
  subject,
  title,
  look = 'danger',
  run,
  children,
  onClose,
}: Question & { onClose(): void }) {
  const action = useChange(run, { inline: true, onDone: onClose });
  return (
    <FormDialog
      title={title ?? `${verb} ${subject}?`}
      submit={verb}
      look={look}
      action={action}
      onSubmit={() => action.mutate(undefined)}
      onClose={onClose}
    >
      <p className="foreign">{children}</p>
    </FormDialog>
  );
}

/** A button for a table's row that asks first. */
export function ConfirmButton(question: Question) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button size="small" aria-label={`${question.verb} ${question.subject}`} onClick={() => setAsking(true)}>
        {question.verb}
      </Button>
      {asking && <Confirm {...question} onClose={() => setAsking(false)} />}
    </>
  );
}
