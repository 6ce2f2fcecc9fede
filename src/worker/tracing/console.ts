import type { BrowserContext, ConsoleMessage, Page, WebError } from 'playwright-core';
import { shorten } from '../../base/text.ts';
import { TRACE_LIMITS } from '../../protocol/commands/tracing.ts';
import { SIGNAL_PREFIX } from '../prompts/hook-signals.ts';
import { sendersOfMessage } from '../session/senders.ts';
import { maskerFor, type Recording } from './recording.ts';

const KEPT_CHARACTERS = 4000;

/** Gives the function that follows a context's console messages and uncaught errors. */
export function createConsoleRecorder(recording: Recording) {
  const { spool, session } = recording;
  let count = 0;

  function add(
    page: Page | null,
    script: string,
    text: string,
    eventOf: (kept: string) => Record<string, unknown>,
  ): void {
    if (!page || !recording.isOn()) return;
    if (++count > TRACE_LIMITS.messages) return void spool.noteDropped();
    const source = { ...recording.sourceOf(page), frames: sendersOfMessage(page, script) };
    session.views.rememberTypedSecrets();
    // Masked before it is cut, so that no half of a secret is left.
    const masked = maskerFor(session.host.masker, source.from)(text.slice(0, 2 * KEPT_CHARACTERS));
    const when = { time: spool.timeOf(), pageId: session.tabs.of(page)?.id };
    recording.add('console', source, { ...eventOf(shorten(masked, KEPT_CHARACTERS)), ...when });
  }

  function onMessage(message: ConsoleMessage): void {
    if (message.text().startsWith(SIGNAL_PREFIX)) return;
    const { url, ...place } = message.location();
    const location = { ...place, url: url.startsWith('data:') ? 'data:' : url };
    add(message.page(), url, message.text(), (text) => ({
      type: 'console',
      messageType: message.type(),
      text,
      location,
    }));
  }

  function onError(thrown: WebError): void {
    const { stack, message } = thrown.error();
    add(thrown.page(), thrown.location().url, stack || message, (text) => {
      const error = { name: 'Error', message: text.split('\n')[0], stack: text };
      return { type: 'event', class: 'BrowserContext', method: 'pageError', params: { error: { error } } };
    });
  }

  return (context: BrowserContext, signal: AbortSignal): void => {
    context.on('console', onMessage).on('weberror', onError);
    signal.addEventListener('abort', () => context.off('console', onMessage).off('weberror', onError));
  };
}
