import { readFile } from 'node:fs/promises';
import type { CDPSession } from 'playwright-core';

interface Message {
  id?: number;
  method?: string;
  params?: { requestId?: string };
  result?: unknown;
  error?: { message: string };
}

interface Evaluation {
  result: { value?: unknown };
  exceptionDetails?: { exception?: { className?: string; description?: string } };
}

/** Holds only the name of what was thrown, since a message could quote a stored value. */
export class ScriptError extends Error {}

const EMPTY_PAGE = {
  responseCode: 200,
  responseHeaders: [{ name: 'content-type', value: 'text/html' }],
  body: btoa('<!doctype html><link rel=icon href=data:,>'),
};

export type HiddenPage = Awaited<ReturnType<typeof openHiddenPage>>;

/**
 * A page for one of the worker's own scripts. It is in no window and no tab list, and each of its requests is answered
 * here, ahead of service workers, rules and the network. It ends with the session `browser`.
 */
export async function openHiddenPage(browser: CDPSession, scriptFile: 'site-storage.js' | 'video.js') {
  const script = await readFile(new URL(scriptFile, import.meta.url), 'utf8');
  const { targetId } = await browser.send('Target.createTarget', {
    url: 'about:blank',
    hidden: true,
    background: true,
  });
  const { sessionId } = await browser.send('Target.attachToTarget', { targetId, flatten: false });
  const pending = new Map<number | undefined, (reply: Message) => void>();
  let lastId = 0;

  function send<Result>(method: string, params: object = {}): Promise<Result> {
    const id = ++lastId;
    return new Promise<Result>((resolve, reject) => {
      pending.set(id, ({ result, error }) =>
        error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result as Result),
      );
      const message = JSON.stringify({ id, method, params });
      browser.send('Target.sendMessageToTarget', { sessionId, message }).catch(reject);
    }).finally(() => pending.delete(id));
  }

  function failPending(): void {
    for (const settle of pending.values()) settle({ error: { message: 'The page has ended.' } });
  }

  browser.on('close', failPending).on('Target.detachedFromTarget', failPending);
  browser.on('Target.receivedMessageFromTarget', (event) => {
    const message: Message = JSON.parse(event.message);
    pending.get(message.id)?.(message);
    if (message.method === 'Inspector.targetCrashed') failPending();
    if (message.method !== 'Fetch.requestPaused') return;
    send('Fetch.fulfillRequest', { requestId: message.params?.requestId, ...EMPTY_PAGE }).catch(() => {});
  });

  async function evaluate<Value>(expression: string): Promise<Value> {
    const options = { expression, awaitPromise: true, returnByValue: true };
    const { result, exceptionDetails } = await send<Evaluation>('Runtime.evaluate', options);
    if (!exceptionDetails) return result.value as Value;
    const { description = '', className } = exceptionDetails.exception ?? {};
    throw new ScriptError(/^\w*Error\b/.exec(description)?.[0] ?? className);
  }

  await Promise.all([
    send('Network.enable'),
    send('Network.setBypassServiceWorker', { bypass: true }),
    send('Fetch.enable'),
  ]);

  return {
    evaluate,
    /** False if Chromium will not show that origin. Afterwards the page has the script's functions. */
    async visit(origin: string): Promise<boolean> {
      const { errorText } = await send<{ errorText?: string }>('Page.navigate', { url: `${origin}/` });
      return !errorText && (await evaluate(`${script};origin`)) === origin;
    },
  };
}
