import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { checkValue } from '../../protocol/commands/checks.ts';
import type { StepOptions } from '../../protocol/step.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { asField } from '../actions/targets.ts';
import type { Target } from '../view/page-view.ts';
import { expectSoon, type Pass, quoted } from './expect.ts';
import { findNow } from './visibility.ts';

type Reading = [property: StepOptions['property'], value: string];

const refused = (message: string, next: string) => new WheelhouseError('invalid_argument', message, { next });

/** What the field holds, in each way that a caller may spell it. The first is what a snapshot shows. */
async function readingsOf(field: Target): Promise<[Reading, ...Reading[]]> {
  const { kind, value, checked, secret, partial } = await field.call('fieldState');
  // An answer would let the caller try guesses at it.
  if (secret && value) throw refused(`${field.label} holds a secret.`, 'Check what the page does with it instead.');
  if (partial) throw refused(`${field.label} draws only a part of its text.`, 'Use browser_verify_text_visible.');
  switch (kind) {
    case 'toggle':
      return [['checked', String(checked)]];
    case 'select':
      return [
        [(await field.locator.getAttribute('multiple')) === null ? 'option' : 'options', value],
        ['value', await field.locator.inputValue()],
      ];
    case 'slider':
      return [['aria-valuenow', value]];
    case 'line':
    case 'lines':
    case 'picker':
      return [['value', value]];
    default:
      return [['text', value.trim()]];
  }
}

export async function expectValue(context: ActionContext, params: z.output<typeof checkValue.params>): Promise<Pass> {
  await findNow(context, params.target);
  return expectSoon(context, async () => {
    const field = await asField(context, await findNow(context, params.target));
    const readings = await readingsOf(field);
    const [[shownAs, shown]] = readings;
    const value = shownAs === 'checked' ? params.value.trim().toLowerCase() : params.value;
    if (shownAs === 'checked' && value !== 'true' && value !== 'false') {
      throw refused(`${field.label} is either checked or not.`, 'Give "true" or "false" as the value.');
    }
    const [property] = readings.find(([, held]) => held === value) ?? [];
    // Masked before it is cut, so that no half of a secret is left.
    const has = `${field.label} has the value ${quoted(context.session.host.masker.mask(shown))}`;
    if (!property) return { problem: `${has}, not ${quoted(value)}.` };
    const locator = await field.describe('read');
    return { message: `${has}.`, step: { action: 'verify_value', locator, value, options: { property } } };
  });
}
