// Runs in an isolated world of every document, before the page's own scripts. The worker wraps it in a function that
// takes `channel`, a random name that no page knows.
import { watchKeys } from './acting/key-watch.ts';
import { listenToPointer } from './acting/pointer-helpers.ts';
import { api } from './api.ts';
import { sendGesturesTo, watchGestures } from './gestures.ts';
import { createHandover } from './handover.ts';
import { elementOf, StaleError } from './identity.ts';
import { sendTouchesTo, watchTouches } from './input-targets.ts';
import type { RpcResult } from './model.ts';
import { noteInvalid } from './page-messages.ts';
import { learn, takeUnprobed } from './probe.ts';
import { noteTyping } from './records.ts';
import { watchState } from './saved-state.ts';
import { watchForSecrets } from './secret-typing.ts';
import { sendSecretsTo } from './secrets.ts';
import { InvalidSelectorError } from './select.ts';
import { isVast } from './skim.ts';
import { watchForLockedTyping } from './typing-lock.ts';

declare const channel: string;
declare const wheelhouseSecret: (json: string) => void;
declare const wheelhouseBusy: (state: 'busy' | '') => void;
declare const wheelhouseTouch: (json: string) => void;

let documentKey: string | undefined;
const onHandover = createHandover(channel, () => documentKey);

/** Repeated at each call, because `document.open()` drops every listener. */
function listen(): void {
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

async function answerTo(name: keyof typeof api, args: unknown[]): Promise<RpcResult> {
  try {
    return { value: await (api[name] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    if (error instanceof StaleError) return { stale: error.why };
    if (error instanceof InvalidSelectorError) return { invalid: error.message };
    throw error;
  }
}

async function call(key: string, name: keyof typeof api, args: unknown[]): Promise<string> {
  documentKey = key;
  listen();
  // Otherwise the worker would take a long reading for a script of the page's that does not end.
  const takesLong = isVast();
  if (takesLong) wheelhouseBusy('busy');
  const answer = answerTo(name, args);
  if (takesLong) wheelhouseBusy('');
  // CDP copies one string far faster than a tree of objects.
  return JSON.stringify(await answer);
}

if (!Object.hasOwn(globalThis, 'wheelhouse')) {
  Object.assign(globalThis, { wheelhouse: { call, elementOf, takeUnprobed, learn } });
  sendSecretsTo((secret) => wheelhouseSecret(JSON.stringify(secret)));
  sendTouchesTo((touch) => wheelhouseTouch(JSON.stringify(touch)));
  sendGesturesTo((gesture) => wheelhouseTouch(JSON.stringify(gesture)));
  listen();
}
