// Runs in an isolated world of every document, before the page's own scripts. The worker wraps it in a function that
// takes `channel`, a random name that no page knows.
import { watchKeys } from './acting/key-watch.ts';
import { listenToPointer } from './acting/pointer-helpers.ts';
import { answerAll, answerTo } from './calls.ts';
import { sendGesturesTo, watchGestures } from './gestures.ts';
import { createHandover } from './handover.ts';
import { elementOf } from './identity.ts';
import { sendTouchesTo, watchTouches } from './input-targets.ts';
import type { WalkerCall } from './model.ts';
import { noteInvalid } from './page-messages.ts';
import { learn, takeUnprobed } from './probe.ts';
import { noteTyping } from './records.ts';
import { watchState } from './saved-state.ts';
import { watchForSecrets } from './secret-typing.ts';
import { sendSecretsTo } from './secrets.ts';
import { isVast } from './skim.ts';
import { watchForLockedTyping } from './typing-lock.ts';

declare const channel: string;
declare const wheelhouseSecret: (json: string) => void;
declare const wheelhouseBusy: (state: 'busy' | '') => void;
declare const wheelhouseTouch: (json: string) => void;

let documentKey: string | undefined;
const onHandover = createHandover(channel, () => documentKey);

function listen(): void {
  addEventListener(`${channel}-listening`, (event) => event.preventDefault());
  watchForLockedTyping();
  addEventListener(channel, onHandover);
  addEventListener('input', noteTyping, true);
  addEventListener('invalid', noteInvalid, true);
  listenToPointer();
  watchForSecrets(document);
  watchTouches();
  watchGestures();
  watchKeys();
  watchState();
}

function isListening(): boolean {
  return !dispatchEvent(new Event(`${channel}-listening`, { cancelable: true }));
}

async function call(key: string, calls: WalkerCall[]): Promise<string> {
  documentKey = key;
  // `document.open()` drops every listener.
  if (!isListening()) listen();
  // Otherwise the worker would take a long reading for a script of the page's that does not end.
  const takesLong = isVast();
  if (takesLong) wheelhouseBusy('busy');
  // CDP copies one string far faster than a tree of objects.
  return JSON.stringify(await answerAll(calls, () => takesLong && wheelhouseBusy('')));
}

if (!Object.hasOwn(globalThis, 'wheelhouse')) {
  Object.assign(globalThis, { wheelhouse: { call, answerTo, elementOf, takeUnprobed, learn } });
  sendSecretsTo((secret) => wheelhouseSecret(JSON.stringify(secret)));
  sendTouchesTo((touch) => wheelhouseTouch(JSON.stringify(touch)));
  sendGesturesTo((gesture) => wheelhouseTouch(JSON.stringify(gesture)));
  listen();
}
