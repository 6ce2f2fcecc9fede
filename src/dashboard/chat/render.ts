import type { WatchedRequest } from '../../protocol/chat-screen.ts';

function element<T extends HTMLElement = HTMLElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`frame.html has no ${selector}.`);
  return found;
}

export const main = element('main');
export const button = element('button');
const picture = element<HTMLImageElement>('img');
const blank = element('#blank');

const WAITING = {
  handoff: { title: 'The agent needs you in its browser', action: 'Take the wheel' },
  question: { title: 'The agent has a question', action: 'Answer in Wheelhouse' },
  approval: { title: 'This needs your approval', action: 'Decide in Wheelhouse' },
};

const ENDED = {
  handoff: { approved: 'Handed back', denied: 'Declined' },
  question: { approved: 'Answered yes', denied: 'Answered no' },
  approval: { approved: 'Approved', denied: 'Denied' },
};

const NO_PICTURE: Partial<Record<WatchedRequest['screen'], string>> = {
  private: 'The screen is private while a person has the wheel.',
  unavailable: 'The screen cannot be shown now. The browser may be asleep.',
};

function titleOf({ kind, state, taken }: WatchedRequest): string {
  if (state === 'pending') return taken && kind === 'handoff' ? 'A person has the wheel' : WAITING[kind].title;
  if (state === 'cancelled') return 'Cancelled';
  if (state === 'expired') return 'Expired';
  return ENDED[kind][state === 'denied' ? 'denied' : 'approved'];
}

/** A screen reader announces each write to a status, so the same text is not written twice. */
function write(selector: string, text: string): void {
  const target = element(selector);
  if (target.textContent !== text) target.textContent = text;
}

function showInsteadOfPicture(reason: string | undefined): void {
  picture.hidden = true;
  picture.removeAttribute('src');
  blank.hidden = reason === undefined;
  blank.textContent = reason ?? '';
}

export const showNotice = (text: string) => write('#notice', text);

/** An old picture would pass for the live screen. */
export function showOutage(): void {
  if (!picture.hidden) showInsteadOfPicture('Wheelhouse cannot be reached. Trying again.');
}

export function hide(): void {
  showInsteadOfPicture(undefined);
  main.hidden = true;
}

export function render(request: WatchedRequest, png: string | undefined): void {
  main.hidden = false;
  write('h1', titleOf(request));
  write('#summary', request.summary);
  write('button', request.taken ? 'Open in Wheelhouse' : WAITING[request.kind].action);
  button.hidden = request.state !== 'pending';
  if (button.hidden) showNotice('');
  if (request.screen !== 'live') showInsteadOfPicture(NO_PICTURE[request.screen]);
  if (png === undefined) return;
  picture.src = `data:image/png;base64,${png}`;
  picture.hidden = false;
  blank.hidden = true;
}
