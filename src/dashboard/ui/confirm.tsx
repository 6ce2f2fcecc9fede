import { type ReactNode, useState } from 'react';
import { useChange } from '../api/queries.ts';
import { Button } from './button.tsx';
import { FormDialog } from './dialog.tsx';

interface Question {
  /** Such as `Revoke`. */
  verb: string;
  /** The name of what it is done to. */
  subject: string;
  run(): Promise<unknown>;
  /** What will follow. */
  children: ReactNode;
}

/** Asks before something that cannot be undone. */
export function Confirm({ verb, subject, run, children, onClose }: Question & { onClose(): void }) {
  const action = useChange(run, { inline: true, onDone: onClose });
  return (
    <FormDialog
      title={`${verb} ${subject}?`}
      submit={verb}
      look="danger"
      action={action}
      onSubmit={() => action.mutate(undefined)}
      onClose={onClose}
    >
      <p>{children}</p>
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
