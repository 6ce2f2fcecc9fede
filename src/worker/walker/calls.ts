// The walker's half of a batch of questions; view/walker-calls.ts is the other.
import { api } from './api.ts';
import { StaleError } from './identity.ts';
import type { RpcResult, WalkerCall } from './model.ts';
import { InvalidSelectorError } from './select.ts';

/** A helper that awaits only what is there already ends within this many microtasks. */
const PROMPT_MICROTASKS = 30;

const unfinished = new Map<number, Promise<RpcResult>>();
let lastTicket = 0;

async function run([name, args]: WalkerCall): Promise<RpcResult> {
  try {
    return { value: await (api[name as keyof typeof api] as (...args: unknown[]) => unknown)(...args) };
  } catch (error) {
    if (error instanceof StaleError) return { stale: error.why };
    if (error instanceof InvalidSelectorError) return { invalid: error.message };
    return { thrown: String(error) };
  }
}

async function ifPrompt(answer: Promise<RpcResult>): Promise<RpcResult | undefined> {
  let result: RpcResult | undefined;
  void answer.then((given) => (result = given));
  for (let turn = 0; turn < PROMPT_MICROTASKS && !result; turn++) await undefined;
  return result;
}

function ticketFor(answer: Promise<RpcResult>) {
  unfinished.set(++lastTicket, answer);
  return { later: lastTicket };
}

/**
 * Answers in order. One that waits, as for a frame, must not hold up the others, so it gets a ticket for `answerTo`.
 * `onBegun` is called when nothing is left but waiting.
 */
export async function answerAll(calls: WalkerCall[], onBegun: () => void) {
  const answers = [];
  for (const call of calls) {
    const answer = run(call);
    answers.push((await ifPrompt(answer)) ?? (calls.length > 1 ? ticketFor(answer) : answer));
  }
  onBegun();
  return Promise.all(answers);
}

export async function answerTo(ticket: number): Promise<string> {
  const answer = unfinished.get(ticket);
  unfinished.delete(ticket);
  return JSON.stringify(await answer);
}
