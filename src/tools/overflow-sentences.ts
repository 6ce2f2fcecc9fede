import { quote } from '../base/untrusted.ts';
import type { SideEffect } from '../protocol/action-facts.ts';

/** The line for an effect that tells how a page fits its viewport. */
export function overflowLine(effect: SideEffect): string | undefined {
  if (effect.kind === 'overflow_ended') return 'The page now fits the width.';
  if (effect.kind === 'page_shrunk') {
    const cause = effect.hasViewportTag
      ? "The page's viewport meta tag has it"
      : 'The page has no viewport meta tag, so it is';
    return `${cause} laid out ${effect.layoutWidth} px wide and shrunk to ${effect.width}.`;
  }
  if (effect.kind !== 'overflow') return undefined;
  const { contentWidth, width, elements, more } = effect;
  const named = elements.map(({ selector, ref, by }) => `${quote(selector)} [ref=${ref}] by ${by} px`);
  const culprits = named.length > 0 ? ` Sticking out: ${named.join(', ')}${more > 0 ? `, and ${more} more` : ''}.` : '';
  return `Content overflows the width: it is ${contentWidth} px wide in ${width}.${culprits}`;
}
