import { focusedElement } from '../tree.ts';

let lastKeyAt = 0;

function noteKey(event: Event): void {
  if (event.isTrusted) lastKeyAt = Date.now();
}

/** Listens ahead of the page's own scripts, which could stop the event. */
export const watchKeys = () => addEventListener('keydown', noteKey, true);

/** False only if no key has reached this document since `time`, although one would have shown here. */
export function receivedKey(time: number): boolean {
  // A frame, a plug-in and the open list of a select or a picker take keys that their document does not see.
  return (
    lastKeyAt >= time || !!focusedElement()?.matches('iframe, frame, embed, object, select:is(:open), input:is(:open)')
  );
}
