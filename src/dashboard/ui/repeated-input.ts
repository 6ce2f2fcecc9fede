// A double click is one decision. Its second click often comes after the hub has answered the first, or lands on
// whatever the first has put under the pointer, such as a dialog's Remove. Marking a button busy stops neither.

const CONTROLS = 'button, a, input, select, label, summary, [role=menuitem]';

let firstControl: Element | null = null;
let startedChange = false;

/** Has the rest of the current double click ignored. Controls that change nothing, such as Next, still repeat. */
export function noteChangeStarted(): void {
  startedChange = true;
}

function onClick(event: MouseEvent): void {
  const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
  if (event.detail === 1) {
    firstControl = control;
    startedChange = false;
  } else if (event.detail > 1 && control && (startedChange || control !== firstControl)) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** An Enter key that is held down would press a button, or submit a form, many times a second. */
function onKeyDown(event: KeyboardEvent): void {
  const submits = event.target instanceof Element && event.target.matches('button, form input');
  if (submits && event.repeat && event.key === 'Enter') event.preventDefault();
}

export function ignoreRepeatedInput(): void {
  addEventListener('click', onClick, { capture: true });
  addEventListener('keydown', onKeyDown, { capture: true });
}
