import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { Button, type ButtonProps, IconButton } from './button.tsx';
import { Form, type FormProps } from './form.tsx';

interface DialogProps {
  title: string;
  onClose(): void;
  /** If true, it cannot be closed just now. */
  locked?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered. The platform's own element traps focus and needs no inline style sheet. */
export function Dialog({ title, onClose, locked, children }: DialogProps) {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onClose={onClose}
      onCancel={(event) => locked && event.preventDefault()}
      closedby={locked ? 'none' : undefined}
      className="m-auto w-full max-w-lg whitespace-normal rounded-lg border bg-surface p-5 text-left font-normal text-ink text-sm shadow-float backdrop:bg-deep/60 max-sm:mb-0 max-sm:rounded-b-none"
    >
      <h2 id={id} className="foreign mb-4 pr-8 font-bold text-lg">
        {title}
      </h2>
      {children}
      {/* Last, so that the first field gets the focus. */}
      <IconButton label="Close" icon={X} className="absolute top-4 right-3" disabled={locked} onClick={onClose} />
    </dialog>
  );
}

type FormDialogProps = Omit<DialogProps, 'locked'> &
  Pick<FormProps, 'onSubmit'> & {
    /** The label of the button that submits. */
    submit: string;
    look?: ButtonProps['look'];
    /** From `useAction` or `useChange`, with `inline`. */
    action: { isPending: boolean; error: Error | null; cancel?: (() => void) | undefined };
  };

/**
 * With a sentence in place of fields, it asks for confirmation. Cancel always means that nothing is changed: while a
 * change is under way it undoes that change or, if the change cannot be undone, is not offered.
 */
export function FormDialog({ title, onClose, submit, look = 'primary', action, onSubmit, children }: FormDialogProps) {
  const locked = action.isPending && !action.cancel;
  function cancel(): void {
    action.cancel?.();
    onClose();
  }
  const footer = (
    <div className="flex justify-end gap-2 max-sm:*:flex-1">
      <Button disabled={locked} onClick={cancel}>
        Cancel
      </Button>
      <Button type="submit" look={look} busy={action.isPending}>
        {submit}
      </Button>
    </div>
  );
  return (
    <Dialog title={title} onClose={cancel} locked={locked}>
      <Form onSubmit={onSubmit} error={action.error} footer={footer}>
        {children}
      </Form>
    </Dialog>
  );
}
