import { WheelhouseError } from '../base/errors.ts';
import type { Routine } from '../protocol/routine.ts';
import { badRows, readRows } from './rows-file.ts';
import { createValueCheck, requireKnownParams, type Values } from './values.ts';

/** Every row is held in the store with its own copy of the shared values. */
const MAX_SHARED_CHARACTERS = 64 * 1024 ** 2;

interface Wanted {
  params: Values;
  file?: { name: string; text: string };
  /** If true, the caller could type a stored secret by itself, and so may name one in a value. */
  mayNameSecrets: boolean;
}

/** The values of each row of a run. Throws unless all of them will do. */
export function planRows(routine: Routine, { params, file, mayNameSecrets }: Wanted): Values[] {
  requireKnownParams(routine, params);
  const declared = Object.entries(routine.params);
  const shared = Object.keys(params);
  // A file may have been written by anyone, so only a password in it can name a secret.
  const passwords = declared.flatMap(([name, { password }]) => (password ? name : []));
  const check = createValueCheck(routine, mayNameSecrets ? [...shared, ...passwords] : []);

  if (!file) {
    const defaults = declared.flatMap(([name, param]) => (param.default === undefined ? [] : [[name, param.default]]));
    const values = { ...Object.fromEntries(defaults), ...params };
    const faults = check(values);
    if (faults.length === 0) return [values];
    throw new WheelhouseError('invalid_argument', `Nothing was run: ${faults.join('; ')}.`, {
      next: `${routine.name} takes ${declared.map(([name]) => name).join(', ')}.`,
    });
  }

  // No default stands in for a missing column: one misspelt header would put the example's value into every row.
  const needed = declared.map(([name]) => name).filter((name) => !shared.includes(name));
  if (needed.length === 0) {
    throw badRows([`no parameter of ${routine.name} is left for the file to give`], 'Run it without `rows`.');
  }
  const rows = readRows(file.name, file.text, { needed, shared });
  if (rows.length * JSON.stringify(params).length > MAX_SHARED_CHARACTERS) {
    throw badRows(['the values in `params` are too long for so many rows'], 'Split the file.');
  }
  const faults = rows.flatMap(({ place, values }) =>
    check({ ...params, ...values }).map((fault) => `in ${place}, ${fault}`),
  );
  if (faults.length > 0) throw badRows(faults);
  return rows.map(({ values }) => ({ ...params, ...values }));
}
