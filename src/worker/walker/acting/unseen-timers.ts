// Waits for a page's timers without touching the page's world, for stealth mode.
//
// All worlds of a document take their timer ids from one counter. So the gap between two ids of ours says whether the
// page has set a timer meanwhile, though not for how long. If it has, the longest wait that an action allows is made.

interface TimerQuestion {
  /** When the action's first input was sent. */
  since: number;
  waitMs: number;
  /** A frame has a counter of its own, so its timers are taken for granted. */
  inputWentToFrame: boolean;
}

const SHORT_MS = 500;
/** Tooltips and menus wait longer than that under a resting mouse. */
const HOVER_MS = 1000;
const INPUT_EVENTS = ['pointerover', 'pointermove', 'pointerdown', 'keydown', 'beforeinput', 'wheel'];

let last: { id: number; at: number } | undefined;
/** The page last set a timer between these two moments. */
let timerSet = { after: 0, before: 0 };
let lastInput = { type: '', at: 0 };

function checkCounter(): void {
  const id = window.setTimeout(() => {});
  clearTimeout(id);
  const at = Date.now();
  if (id > (last?.id ?? 0) + 1) timerSet = { after: last?.at ?? at, before: at };
  last = { id, at };
}

function onInput({ type, isTrusted }: Event): void {
  if (!isTrusted) return;
  checkCounter();
  lastInput = { type, at: Date.now() };
}

function wait(ms: number, start: (done: () => void) => void = () => {}): Promise<void> {
  return new Promise((resolve) => {
    checkCounter();
    // An id of our own is not one of the page's.
    last = { id: window.setTimeout(resolve, ms), at: Date.now() };
    start(resolve);
  });
}

/** Resolves once the short timers that the page has set since `since` have had their time, or with false after `waitMs`. */
export async function awaitUnseenTimers({ since, waitMs, inputWentToFrame }: TimerQuestion): Promise<boolean> {
  for (const type of INPUT_EVENTS) addEventListener(type, onInput, { capture: true, passive: true });
  const end = Date.now() + waitMs;
  const drawn = () => wait(100, (done) => requestAnimationFrame(() => done()));
  await drawn();
  checkCounter();
  // Without an input event, as when a script chooses an option, the gap began before the action.
  const hadInput = lastInput.at >= since;
  const mayBeWaiting = (hadInput ? timerSet.after : timerSet.before) >= since;
  const isTransitioning = document.getAnimations().some((animation) => animation instanceof CSSTransition);
  if (!mayBeWaiting && !inputWentToFrame && !isTransitioning) return true;
  const longest = hadInput && lastInput.type === 'pointermove' ? HOVER_MS : SHORT_MS;
  const left = end - Date.now();
  await wait(Math.min(longest, left));
  await drawn();
  return left >= longest;
}
