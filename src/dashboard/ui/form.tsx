import { type ComponentProps, type ReactNode, useId } from 'react';
import { classes } from './classes.ts';
import { Failure } from './notice.tsx';

// Below 16 px, a phone zooms in on the focused field.
const CONTROL =
  'w-full min-w-0 rounded border border-edge bg-surface px-2.5 text-ink placeholder:text-muted focus-visible:outline-offset-0 disabled:opacity-60 pointer-coarse:text-base';
const ONE_LINE = 'h-8 pointer-coarse:h-10';

interface Labelled {
  label: string;
  hint?: ReactNode;
  /** Keeps the label for screen readers alone. */
  bare?: boolean;
  className?: string;
}

type FieldProps = Labelled & { children: (ids: { id: string; 'aria-describedby'?: string }) => ReactNode };

function Field({ label, hint, bare, className, children }: FieldProps) {
  const id = useId();
  return (
    <div className={classes('flex min-w-0 flex-col gap-1', className)}>
      <label htmlFor={id} className={bare ? 'sr-only' : 'font-semibold'}>
        {label}
      </label>
      {children({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, bare, className, ...rest }: Labelled & ComponentProps<'input'>) {
  return (
    <Field {...{ label, hint, bare, className }}>
      {(ids) => (
        <input
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          className={classes(CONTROL, ONE_LINE)}
          {...ids}
          {...rest}
        />
      )}
    </Field>
  );
}

export function TextArea({ label, hint, bare, className, ...rest }: Labelled & ComponentProps<'textarea'>) {
  return (
    <Field {...{ label, hint, bare, className }}>
      {(ids) => <textarea rows={3} className={classes(CONTROL, 'py-1.5')} {...ids} {...rest} />}
    </Field>
  );
}

export function Select({ label, hint, bare, className, ...rest }: Labelled & ComponentProps<'select'>) {
  return (
    <Field {...{ label, hint, bare, className }}>
      {(ids) => <select className={classes(CONTROL, ONE_LINE)} {...ids} {...rest} />}
    </Field>
  );
}

export function Checkbox({ label, hint, ...rest }: Pick<Labelled, 'label' | 'hint'> & ComponentProps<'input'>) {
  const id = useId();
  return (
    <div className="flex gap-2">
      <input
        id={id}
        type="checkbox"
        aria-describedby={hint ? `${id}-hint` : undefined}
        className="mt-0.5 size-4 shrink-0 accent-sea"
        {...rest}
      />
      <div className="min-w-0">
        <label htmlFor={id} className="font-semibold">
          {label}
        </label>
        {hint && (
          <p id={`${id}-hint`} className="text-muted text-xs">
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}

/** What a form holds, by the `name` of each field. */
export interface Values {
  /** Exactly as typed. */
  text(name: string): string;
  /** Trimmed, and undefined when empty. */
  optional(name: string): string | undefined;
  checked(name: string): boolean;
  /** The values of the ticked boxes that share a name. */
  all(name: string): string[];
}

function valuesOf(form: HTMLFormElement): Values {
  const data = new FormData(form);
  const text = (name: string) => String(data.get(name) ?? '');
  return {
    text,
    optional: (name) => text(name).trim() || undefined,
    checked: (name) => data.has(name),
    all: (name) => data.getAll(name).map(String),
  };
}

export interface FormProps {
  onSubmit(values: Values, form: HTMLFormElement): void;
  error?: Error | null;
  children: ReactNode;
  /** The buttons, which come after the error. */
  footer?: ReactNode;
  className?: string;
}

/** Its fields keep what was typed when the hub refuses it. */
export function Form({ onSubmit, error, children, footer, className }: FormProps) {
  return (
    <form
      className={classes('flex flex-col gap-4', className)}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(valuesOf(event.currentTarget), event.currentTarget);
      }}
    >
      {children}
      {error && <Failure error={error} />}
      {footer}
    </form>
  );
}
