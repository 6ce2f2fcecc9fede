import type { Locator } from '../protocol/locator.ts';
import { mapInput } from '../protocol/page-tool-input.ts';
import { splitTemplate } from '../protocol/routine.ts';
import type { Step, StepResult } from '../protocol/step.ts';
import { opensAddress } from './step-kinds.ts';

/**
 * What a text of a step is for.
 * - `address`: one to open
 * - `typed`: text to enter, which may be empty
 * - `choice`: an option, a file or a text to look for
 * - `target`: the words that pick an element
 * - `expected`, `expected_address`: what followed the step when it was saved
 */
export type TextKind = 'address' | 'typed' | 'choice' | 'target' | 'expected' | 'expected_address';

type Change = (text: string, kind: TextKind) => string;

/** A value inside a script would be code, and inside a key's name another key. */
const LITERAL_VALUES: Step['action'][] = ['evaluate', 'press', 'read_attribute'];
const LOCATOR_WORDS = ['name', 'label', 'placeholder', 'testId', 'column', 'section', 'after', 'before'] as const;

/** The round trip replaces half a surrogate pair, on which the encoder would throw. */
export const percentEncoded = (text: string) => encodeURIComponent(Buffer.from(text).toString());

function kindOfValue({ action }: Step): TextKind {
  if (opensAddress({ action }) || action === 'verify_url') return 'address';
  return action === 'type' || action === 'accept_dialog' || action === 'verify_value' ? 'typed' : 'choice';
}

function mapLocator(locator: Locator, change: Change): Locator {
  const changed = { ...locator };
  for (const key of LOCATOR_WORDS) if (locator[key]) changed[key] = change(locator[key], 'target');
  if (locator.row) changed.row = locator.row.map((text) => change(text, 'target'));
  return changed;
}

/** A number or a boolean stays one, unless it is a parameter. */
function changeValue(value: string | number | boolean, change: Change) {
  const changed = change(String(value), 'typed');
  return changed === String(value) ? value : changed;
}

function mapResult(result: StepResult, change: Change): StepResult {
  const changed = { ...result };
  for (const key of ['alerts', 'messages', 'errors', 'invalidFields'] as const) {
    if (result[key]) changed[key] = result[key].map((text) => change(text, 'expected'));
  }
  if (result.url) changed.url = change(result.url, 'expected_address');
  if (result.dialog) changed.dialog = { ...result.dialog, message: change(result.dialog.message, 'expected') };
  return changed;
}

/** A copy of a step, with `change` applied to each text that may hold a parameter. */
export function mapTexts(step: Step, change: Change): Step {
  const { value, locator, options } = step;
  const changed = { ...step, result: mapResult(step.result, change) };
  if (value !== undefined && !LITERAL_VALUES.includes(step.action)) {
    const kind = kindOfValue(step);
    changed.value = Array.isArray(value) ? value.map((text) => change(text, kind)) : change(value, kind);
  }
  if (locator) changed.locator = mapLocator(locator, change);
  if (options) {
    const { to, replace, filename, data, text, input } = options;
    changed.options = {
      ...options,
      ...(to && { to: mapLocator(to, change) }),
      ...(replace && { replace: change(replace, 'choice') }),
      ...(text && { text: change(text, 'choice') }),
      ...(filename && { filename: change(filename, 'choice') }),
      ...(input && { input: mapInput(input, (given) => changeValue(given, change)) }),
      ...(data && {
        data: Object.fromEntries(Object.entries(data).map(([type, text]) => [type, change(text, 'typed')])),
      }),
    };
  }
  return changed;
}

export interface ParameterUse {
  param: string;
  kind: TextKind;
  encoded: boolean;
}

/** Where a step acts on parameters. What it only expects to see afterwards does not count. */
export function parameterUses(step: Step, names: readonly string[]): ParameterUse[] {
  const uses: ParameterUse[] = [];
  mapTexts({ ...step, result: {} }, (text, kind) => {
    for (const part of splitTemplate(text, names)) if (typeof part !== 'string') uses.push({ ...part, kind });
    return text;
  });
  return uses;
}
