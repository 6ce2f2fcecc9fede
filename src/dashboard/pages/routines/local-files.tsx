import type { ComponentProps, ReactNode } from 'react';
import { TextField } from '../../ui/form.tsx';

const PICKER =
  '[&_input]:h-auto [&_input]:p-1 [&_input]:file:mr-3 [&_input]:file:rounded-sm [&_input]:file:bg-sunken [&_input]:file:px-2 [&_input]:file:py-1 [&_input]:file:font-semibold';

export function FileField(props: { label: string; hint?: ReactNode } & ComponentProps<'input'>) {
  return <TextField type="file" className={PICKER} {...props} />;
}

/** The file that is chosen in the form's `FileField` of that name. */
export function chosenFile(form: HTMLFormElement, name: string): File | undefined {
  const field = form.elements.namedItem(name);
  return field instanceof HTMLInputElement ? field.files?.[0] : undefined;
}

export function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([file]));
  });
}

export function saveToDevice(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
