// The values of a run: whether they will do, and putting them into a step.
import { WheelhouseError } from '../base/errors.ts';
import { nearest, shorten } from '../base/text.ts';
import { MAX_VALUE_CHARACTERS, type Routine, splitTemplate } from '../protocol/routine.ts';
import { secretsNamedIn } from '../protocol/secret-placeholder.ts';
import type { Step } from '../protocol/step.ts';
import { mapTexts, parameterUses, percentEncoded } from './step-texts.ts';

export type Values = Record<string, string>;

const MAX_TARGET_CHARACTERS = 200;

const CHECKED = /^(true|yes|y|on|x|1|checked)$/i;
const UNCHECKED = /^(false|no|n|off|0|unchecked|)$/i;

export const asValues = (given: Record<string, string | number | boolean> = {}): Values =>
  Object.fromEntries(Object.entries(given).map(([name, value]) => [name, String(value)]));

export function fillStep(step: Step, values: Values): Step {
  const names = Object.keys(values);
  const filled = mapTexts(step, (text) =>
    splitTemplate(text, names)
      .map((part) => {
        if (typeof part === 'string') return part;
        const value = values[part.param] ?? '';
        return part.encoded ? percentEncoded(value) : value;
      })
      .join(''),
  );
  return step.action === 'set_checked' ? { ...filled, value: String(CHECKED.test(String(filled.value))) } : filled;
}

export function requireKnownParams({ name, params }: Routine, values: Values): void {
  const names = Object.keys(params);
  const unknown = Object.keys(values).find((given) => !names.includes(given));
  if (unknown === undefined) return;
  const meant = nearest(unknown, names);
  throw new WheelhouseError('invalid_argument', `${name} has no parameter ${JSON.stringify(shorten(unknown, 100))}.`, {
    next: `${meant ? `Did you mean ${meant}? ` : ''}It takes ${names.join(', ') || 'none'}.`,
  });
}

/**
 * Makes the check of one row's values, which says what is wrong with them. It never repeats a value.
 * `mayNameSecret` are the parameters whose value may be a `{{secret:NAME}}`.
 */
export function createValueCheck({ params, steps }: Routine, mayNameSecret: readonly string[]) {
  const names = Object.keys(params);
  const uses = steps.flatMap((step) => parameterUses(step, names).map((use) => ({ ...use, step })));
  const byParam = new Map(names.map((name) => [name, uses.filter(({ param }) => param === name)]));
  const typing = [...new Set(uses.filter(({ kind }) => kind === 'typed').map(({ step }) => step))];

  function faultOf(name: string, value: string | undefined): string | undefined {
    const own = byParam.get(name) ?? [];
    const setsBox = ({ step, kind }: (typeof uses)[number]) => step.action === 'set_checked' && kind === 'choice';
    if (value === undefined) return 'is required';
    if (value.length > MAX_VALUE_CHARACTERS) return `is over ${MAX_VALUE_CHARACTERS} characters`;
    if (own.some(setsBox) && !CHECKED.test(value) && !UNCHECKED.test(value)) return 'must be true or false';
    const mayBeEmpty = !params[name]?.password && own.every((use) => use.kind === 'typed' || setsBox(use));
    if (!value.trim() && !mayBeEmpty) return 'is empty';
    if (value.length > MAX_TARGET_CHARACTERS && own.some(({ kind }) => kind === 'target')) {
      return `picks an element, and is over ${MAX_TARGET_CHARACTERS} characters`;
    }
    if (/^\.\.?$/.test(value) && own.some(({ encoded }) => encoded)) return 'would lead to another address';
    return undefined;
  }

  /** Judged on the text that would be typed, since two values side by side could spell a placeholder. */
  function namesSecret(values: Values): boolean {
    const count = (step: Step, given: Values) => secretsNamedIn(fillStep(step, given).value).length;
    const trusted = Object.fromEntries(
      names.map((name) => {
        const value = values[name] ?? '';
        return [name, mayNameSecret.includes(name) || value === params[name]?.default ? value : ''];
      }),
    );
    return typing.some((step) => count(step, values) > count(step, trusted));
  }

  return (values: Values): string[] => {
    const faults = names.flatMap((name) => {
      const fault = faultOf(name, values[name]);
      return fault ? `${name} ${fault}` : [];
    });
    const hasBraces = Object.values(values).some((value) => /[{}]/.test(value));
    return hasBraces && namesSecret(values)
      ? [...faults, 'a value names a stored secret, which it may not here']
      : faults;
  };
}
