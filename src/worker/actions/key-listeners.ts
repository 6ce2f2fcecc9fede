import type { Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { askAfterInput } from './pointer.ts';

/** What the page listens for on the focused element and just around it. `keys` means keys and not input. */
export type Listening = 'keys' | 'input' | 'nothing' | 'unknown';

/**
 * Runs in the page's main world, with DevTools' `getEventListeners`. It is serialized, so it can use nothing outside
 * itself.
 */
function findListening(listenersOf: (target: EventTarget) => Record<string, unknown>): Listening {
  const LEVELS = 3;
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  // The field is in a frame or in a closed shadow root.
  if (!element?.matches('input, textarea, [tabindex]:not(iframe)')) return 'unknown';
  let hearsKeys = false;
  for (let level = 0; element && level < LEVELS && !element.matches('form, body'); level++) {
    const types = Object.keys(listenersOf(element));
    if (types.some((type) => /^(input|beforeinput|textInput)$/.test(type))) return 'input';
    hearsKeys ||= types.some((type) => type.startsWith('key'));
    element = element.parentElement;
  }
  return hearsKeys ? 'keys' : 'nothing';
}

const QUESTION = `(${findListening})(getEventListeners)`;

/** The page answers in order, so this can be asked along with the focus and costs no round trip. */
export async function listeningAt(context: ActionContext, { element }: Target): Promise<Listening> {
  // A page could detect this query.
  if (context.session.host.spec.stealth) return 'unknown';
  const answer = element.document.cdp.send('Runtime.evaluate', { expression: QUESTION, includeCommandLineAPI: true });
  const value: unknown = (await askAfterInput(context, answer))?.result.value;
  return value === 'keys' || value === 'input' || value === 'nothing' ? value : 'unknown';
}
