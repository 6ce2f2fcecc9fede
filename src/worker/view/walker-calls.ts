// Carries questions to the walker. A message to a page costs about a millisecond, whatever it asks, so the questions
// that are asked together travel together.
import type { CDPSession } from 'playwright-core';
import type { RpcResult, WalkerCall } from '../walker/model.ts';

interface Addressee {
  key: number;
  cdp: CDPSession;
  uniqueId: string;
}

interface Batch {
  document: Addressee;
  questions: { call: WalkerCall; resolve(result: RpcResult | Promise<RpcResult>): void }[];
}

/** At most one for each session. It is sent once the code that is running now has nothing more to ask. */
const unsent = new WeakMap<CDPSession, Batch>();

/** An answer, or the ticket for one that is not ready. */
type Answer = RpcResult | { later: number };

async function evaluate<Result>(
  { cdp, uniqueId }: Addressee,
  expression: string,
): Promise<Result | { thrown: string }> {
  const params = { expression, uniqueContextId: uniqueId, awaitPromise: true };
  const { result, exceptionDetails } = await cdp.send('Runtime.evaluate', params);
  if (!exceptionDetails) return JSON.parse(String(result.value));
  return { thrown: exceptionDetails.exception?.description ?? '' };
}

function sendBatch(cdp: CDPSession): void {
  const batch = unsent.get(cdp);
  if (!batch) return;
  unsent.delete(cdp);
  const { document, questions } = batch;
  const calls = JSON.stringify(questions.map(({ call }) => call));
  const answers = evaluate<Answer[]>(document, `wheelhouse.call("${document.key}",${calls})`);
  for (const [index, { resolve }] of questions.entries()) {
    resolve(
      answers.then((all) => {
        const answer = Array.isArray(all) ? (all[index] as Answer) : all;
        return 'later' in answer ? evaluate<RpcResult>(document, `wheelhouse.answerTo(${answer.later})`) : answer;
      }),
    );
  }
}

/** Call it for each session that reaches a walker. A page answers in order, so no command may overtake a question. */
export function keepCallsInOrder(cdp: CDPSession): void {
  const send = cdp.send.bind(cdp);
  cdp.send = (method, params) => {
    sendBatch(cdp);
    return send(method, params);
  };
}

/** Rejects as `CDPSession.send` does. */
export function callWalker(document: Addressee, call: WalkerCall): Promise<RpcResult> {
  const { cdp } = document;
  if (unsent.get(cdp)?.document !== document) {
    sendBatch(cdp);
    unsent.set(cdp, { document, questions: [] });
    // After every promise that is settled now has run its course, and before any timer or input.
    queueMicrotask(() => process.nextTick(sendBatch, cdp));
  }
  return new Promise((resolve) => unsent.get(cdp)?.questions.push({ call, resolve }));
}
