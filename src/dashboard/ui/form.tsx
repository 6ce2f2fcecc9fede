import { type ComponentProps, type ReactNode, useId } from 'react';
import { classes } from './classes.ts';
import { FieldErrors, useFieldError, useFormErrors } from './form-errors.ts';
import { Failure } from './notice.tsx';

// Below 16 px, a phone zooms in on the focused field.
const CONTROL =
  'w-full min-w-0 rounded border border-edge bg-surface px-2.5 text-ink placeholder:text-muted focus-visible:outline-offset-0 disabled:opacity-60 aria-invalid:border-bad pointer-coarse:text-base';
const ONE_LINE = 'h-8 pointer-coarse:h-10';

interface LabelProps {
  label: string;
  hint?: ReactNode;
  /** Keeps the label for screen readers alone. */
  bare?: boolean;
  className?: string;
}

interface ControlProps {
  id: string;
  'aria-describedby': string | undefined;
  'aria-invalid': true | undefined;
}

/** The error and the hint that stand under the control `name`, and the attributes that tie them to it. */
function useNotes(name: string | undefined, hint: ReactNode) {
  const id = useId();
  const error = useFieldError(name);
  const control: ControlProps = {
    id,
    'aria-describedby': [error && `${id}-error`, hint && `${id}-hint`].filter(Boolean).join(' ') || undefined,
    'aria-invalid': error ? true : undefined,
  };
  const notes = (
    <>
      {error && (
        <p id={`${id}-error`} role="alert" className="foreign font-semibold text-bad text-xs">
          {error}
        </p>
      )}
      {hint && (
        <p id={`${id}-hint`} className="text-muted text-xs">
          {hint}
        </p>
      )}
    </>
  );
  return { control, notes };
}

type FieldProps = LabelProps & { name: string | undefined; children: (control: ControlProps) => ReactNode };

function Field({ name, label, hint, bare, className, children }: FieldProps) {
  const { control, notes } = useNotes(name, hint);
  return (
    <div className={classes('flex min-w-0 flex-col gap-1', className)}>
      <label htmlFor={control.id} className={bare ? 'sr-only' : 'font-semibold'}>
        {label}
      </label>
      {children(control)}
      {notes}
    </div>
  );
}

export function TextField({ label, hint, bare, className, ...rest }: LabelProps & ComponentProps<'input'>) {
  return (
    <Field name={rest.name} {...{ label, hint, bare, className }}>
      {(control) => (
        <input
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          className={classes(CONTROL, ONE_LINE)}
          {...control}
          {...rest}
        />
      )}
    </Field>
  );
}

export function TextArea({ label, hint, bare, className, ...rest }: LabelProps & ComponentProps<'textarea'>) {
  return (
    <Field name={rest.name} {...{ label, hint, bare, className }}>
      {(control) => <textarea rows={3} className={classes(CONTROL, 'py-1.5')} {...control} {...rest} />}
    </Field>
  );
}

export function Select({ label, hint, bare, className, ...rest }: LabelProps & ComponentProps<'select'>) {
  return (
    <Field name={rest.name} {...{ label, hint, bare, className }}>
      {(control) => <select className={classes(CONTROL, ONE_LINE)} {...control} {...rest} />}
    </Field>
  );
}

export function Checkbox({ label, hint, ...rest }: Pick<LabelProps, 'label' | 'hint'> & ComponentProps<'input'>) {
  // Boxes with values share a name, and their `CheckboxGroup` shows the error.
  const { control, notes } = useNotes(rest.value === undefined ? rest.name : undefined, hint);
  return (
    <div className="flex gap-2">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-sea" {...control} {...rest} />
      <div className="min-w-0">
        <label htmlFor={control.id} className="font-semibold">
          {label}
        </label>
        {notes}
      </div>
    </div>
  );
}

/** Holds the boxes that share `name`. */
export function CheckboxGroup({ name, label, children }: { name: string; label: string; children: ReactNode }) {
  const { control, notes } = useNotes(name, undefined);
  return (
    <fieldset aria-describedby={control['aria-describedby']} className="flex flex-col gap-2">
      <legend className="sr-only">{label}</legend>
      {notes}
      <div className="grid grid-cols-2 gap-x-3 gap-y-2">{children}</div>
    </fieldset>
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

/**
 * Its fields keep what was typed when the hub refuses it. Give each control the name that the API has for its value,
 * and an error about that value stands under it. Any other error stands above the buttons.
 */
export function Form({ onSubmit, error, children, footer, className }: FormProps) {
  const errors = useFormErrors(error);
  return (
    <form
      ref={errors.form}
      noValidate
      className={classes('flex flex-col gap-4', className)}
      onChange={({ target }) => errors.dismiss(target.name)}
      onSubmit={(event) => {
        event.preventDefault();
        if (errors.validate()) onSubmit(valuesOf(event.currentTarget), event.currentTarget);
      }}
    >
      <FieldErrors value={errors.byField}>{children}</FieldErrors>
      {errors.general && <Failure error={errors.general} />}
      {footer}
    </form>
  );
}
