import { createContext, use, useLayoutEffect, useRef, useState } from 'react';
import { fieldErrorsOf } from '../api/errors.ts';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** What is wrong with each control of the enclosing form, by its name. */
export const FieldErrors = createContext<Record<string, string>>({});

export function useFieldError(name: string | undefined): string | undefined {
  const errors = use(FieldErrors);
  return name && Object.hasOwn(errors, name) ? errors[name] : undefined;
}

const controlsOf = (form: HTMLFormElement | null) => [
  ...(form?.querySelectorAll<Control>('input, select, textarea') ?? []),
];

/** The browser's own verdict, except that spaces alone do not fill a required field. */
function problemOf({ required, type, value, willValidate, validationMessage }: Control): string {
  const blank = required && type !== 'checkbox' && (type === 'password' ? value : value.trim()) === '';
  return willValidate && blank ? 'Fill this in.' : validationMessage;
}

function reveal(control: Control | undefined): void {
  control?.closest('details')?.setAttribute('open', '');
  control?.focus();
}

/** Sorts a form's errors, the browser's own and the hub's, into those that have a control to stand by and the rest. */
export function useFormErrors(error: Error | null | undefined) {
  const form = useRef<HTMLFormElement>(null);
  const [byField, setByField] = useState<Record<string, string>>({});
  const [general, setGeneral] = useState<Error | null>();

  useLayoutEffect(() => {
    const found = fieldErrorsOf(error);
    const names = Object.keys(found);
    const controls = controlsOf(form.current).filter(({ name }) => names.includes(name));
    const allPlaced = names.length > 0 && names.every((name) => controls.some((control) => control.name === name));
    setByField(found);
    setGeneral(allPlaced ? null : error);
    reveal(controls[0]);
  }, [error]);

  return {
    form,
    byField,
    general,

    /** Checks `required`, `min` and the like. False if the form must not be sent. */
    validate(): boolean {
      const invalid = controlsOf(form.current).filter(problemOf);
      setByField(Object.fromEntries(invalid.map((control) => [control.name, problemOf(control)])));
      reveal(invalid[0]);
      if (invalid[0]?.name === '') invalid[0].reportValidity();
      return invalid.length === 0;
    },

    /** An error is about the value that was sent, so it goes when that is edited. */
    dismiss: (name: string) => name in byField && setByField(({ [name]: _, ...others }) => others),
  };
}
