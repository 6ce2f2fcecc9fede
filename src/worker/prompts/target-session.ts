import type { CDPSession } from 'playwright-core';
import { within } from '../../base/waiting.ts';

const ANSWER_MS = 10_000;

/** A session on a target that Playwright does not drive: the print preview, or a hidden page. */
export interface TargetSession {
  send(method: string, params?: object): Promise<unknown>;
  /** The expression's value, or nothing if it throws. */
  evaluate<T>(expression: string): Promise<T | undefined>;
}

interface Reply {
  id?: number;
  result?: { result?: { value?: unknown } };
}

export async function inTarget<T>(
  browser: CDPSession,
  targetId: string,
  work: (session: TargetSession) => Promise<T>,
): Promise<T> {
  const { sessionId } = await browser.send('Target.attachToTarget', { targetId, flatten: false });
  const pendingReplies = new Map<number | undefined, (result: Reply['result']) => void>();

  function onMessage(event: { sessionId: string; message: string }): void {
    if (event.sessionId !== sessionId) return;
    const { id, result }: Reply = JSON.parse(event.message);
    pendingReplies.get(id)?.(result);
  }
  function onDetached(event: { sessionId: string }): void {
    if (event.sessionId === sessionId) for (const resolve of pendingReplies.values()) resolve(undefined);
  }
  async function send(method: string, params: object = {}) {
    const id = pendingReplies.size + 1;
    const reply = new Promise<Reply['result']>((resolve) => pendingReplies.set(id, resolve));
    await browser.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id, method, params }) });
    return within(reply, ANSWER_MS, () => new Error(`${method} was not answered.`));
  }
  async function evaluate<Value>(expression: string) {
    const reply = await send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
    return reply && !('exceptionDetails' in reply) ? (reply.result?.value as Value) : undefined;
  }

  browser.on('Target.receivedMessageFromTarget', onMessage).on('Target.detachedFromTarget', onDetached);
  try {
    return await work({ send, evaluate });
  } finally {
    browser.off('Target.receivedMessageFromTarget', onMessage).off('Target.detachedFromTarget', onDetached);
    browser.send('Target.detachFromTarget', { sessionId }).catch(() => {});
  }
}
