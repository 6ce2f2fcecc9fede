import type { CDPSession } from 'playwright-core';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { sendCdp } from '../../protocol/commands/cdp.ts';
import { stage } from '../files/staging.ts';
import { createCdpGuard } from '../secrets/raw-cdp.ts';
import type { Feature } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';

const EVENT_CHARACTERS_KEPT = 12_000;

/** Any other command may leave something in force for the pages that are opened later. */
const ENDS_WITH_ITS_PAGE = /^(Runtime\.(evaluate|callFunctionOn)$|Input\.|DOM\.|\w+\.(get|capture|describe|query))/;

interface Attachment {
  session: CDPSession;
  /** As JSON, oldest first. */
  events: string[];
  dropped: number;
}

function attachmentOf(session: CDPSession): Attachment {
  const attachment: Attachment = { session, events: [], dropped: 0 };
  session.on('event', (event) => {
    const { events } = attachment;
    const json = JSON.stringify(event);
    events.push(json.length > EVENT_CHARACTERS_KEPT / 2 ? JSON.stringify({ method: event.method, cut: true }) : json);
    while (events.reduce((sum, each) => sum + each.length, 0) > EVENT_CHARACTERS_KEPT) {
      events.shift();
      attachment.dropped += 1;
    }
  });
  return attachment;
}

function refused(method: string, error: unknown): WheelhouseError {
  const reason = messageOf(error).replace(/^.*?Protocol error \([^)]*\): /s, '');
  const malformed = /wasn't found|invalid param/i.test(reason);
  return new WheelhouseError(
    malformed ? 'invalid_argument' : 'failed_precondition',
    `${method}: ${shorten(reason, 500)}`,
    {
      next: 'Check the method and its parameters against the DevTools Protocol, and whether `target` should be the other.',
    },
  );
}

const personInControl = () =>
  new WheelhouseError('human_in_control', 'A person has the wheel, so raw CDP is detached.', {
    next: 'Wait until they hand back. Domains that you had enabled must then be enabled again.',
  });

/** Sessions of the agent's own, so that what it enables or overrides ends with them and disturbs none of ours. */
export const rawCdp: Feature = (session) => {
  const { context, host, tabs, onTab } = session;
  const attachments = new Map<Tab | 'browser', Promise<Attachment>>();
  const { takeover } = host;

  function attach(to: Tab | 'browser'): Promise<Attachment> {
    const known = attachments.get(to);
    if (known) return known;
    const opening =
      to === 'browser' ? context.browser()?.newBrowserCDPSession() : to.page.context().newCDPSession(to.page);
    if (!opening) throw new Error('The context has no browser.');
    const attaching = opening.then(attachmentOf);
    attachments.set(to, attaching);
    attaching.catch(() => attachments.delete(to));
    return attaching;
  }

  tabs.onClosed((tab) => attachments.delete(tab));
  const guard = createCdpGuard(session, () => {
    for (const attaching of attachments.values()) attaching.then(({ session }) => session.detach()).catch(() => {});
    attachments.clear();
  });
  const stopFollowing = takeover.onChange((mode) => mode !== 'none' && guard.detach());
  context.once('close', stopFollowing);

  return [
    // Out of the queue, because a command may be what lets a paused page go on.
    onTab(
      sendCdp,
      {
        use: 'read',
        immediate: true,
        needsPage: ({ target }) => target === 'tab',
        intent: ({ method, params }) => ({
          sentence: `Send ${method}`,
          content: JSON.stringify(params, null, 2),
          target: { name: method },
          rawAccessTo: ENDS_WITH_ITS_PAGE.test(method) ? session.guard.openPages() : 'any_page',
        }),
      },
      async ({ method, params, target, maxCharacters }, { tab }) => {
        if (takeover.mode !== 'none') throw personInControl();
        await guard.admit(target === 'tab' ? tab.page : undefined, method);
        const attachment = await attach(target === 'tab' ? tab : 'browser');
        const result = await attachment.session
          .send(method as Parameters<CDPSession['send']>[0], params)
          .catch((error) => {
            throw takeover.mode === 'none' ? refused(method, error) : personInControl();
          });
        const events = attachment.events.splice(0).map((event) => JSON.parse(event));
        const dropped_events = attachment.dropped || undefined;
        attachment.dropped = 0;
        const reply = { result, events: events.length > 0 ? events : undefined, dropped_events };
        const json = JSON.stringify(host.masker.maskData(reply));
        return json.length <= maxCharacters ? { json } : stage(host.spec, json);
      },
    ),
  ];
};
