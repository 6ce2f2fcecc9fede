import { roleAndName } from '../describe.ts';
import { formOf } from '../forms.ts';
import { idOf } from '../identity.ts';
import { createRecordReader } from '../records.ts';
import { allRoots } from '../tree.ts';

/** What identifies a field, and stays the same when the page re-renders it. */
export interface FieldIdentity {
  tag: string;
  /** Its page, form, type, role and accessible name, and the words of the row that it is in. */
  meaning: string;
  id: string;
  name: string;
}

/** A field that is still on the page but has lost its ref is in a row that now shows another record. */
const addressed = new WeakSet<Element>();

export function addressOf(field: Element): FieldIdentity {
  addressed.add(field);
  return describeField(field);
}

function describeField(field: Element): FieldIdentity {
  const { role, name } = roleAndName(field);
  const form = formOf(field);
  const row = field.closest('tr, [role=row]');
  const choice = field.matches('[type=radio], [type=checkbox]') ? field.getAttribute('value') : null;
  const meaning = JSON.stringify([
    origin + location.pathname,
    form?.getAttribute('action')?.replace(/[?#].*/s, ''),
    field.getAttribute('type'),
    role,
    // The mark of a required field comes and goes with the answers above it.
    name.replace(/\s*\*\s*/g, ''),
    choice,
    row && createRecordReader().read(row).identity[0],
  ]);
  return { tag: field.localName, meaning, id: field.getAttribute('id') ?? '', name: field.getAttribute('name') ?? '' };
}

/** The field that replaced one that is gone. Undefined unless exactly one matches. */
export function findRerenderedField(address: FieldIdentity): number | undefined {
  const alike = allRoots()
    .flatMap((root) => [...root.querySelectorAll(CSS.escape(address.tag))])
    .filter((field) => (field.getAttribute('name') ?? '') === address.name)
    .filter(
      (field) =>
        (address.tag !== 'div' && address.tag !== 'span') || field.matches('[role], [contenteditable], [tabindex]'),
    )
    .filter((field) => !addressed.has(field) && describeField(field).meaning === address.meaning);
  const narrowings = [
    alike,
    alike.filter((field) => address.id && field.id === address.id),
    alike.filter((field) => field.checkVisibility()),
  ];
  const [twin] = narrowings.find((fields) => fields.length === 1) ?? [];
  return twin && idOf(twin);
}
