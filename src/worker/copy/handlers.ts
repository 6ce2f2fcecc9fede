import type { CDPSession } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import {
  beginReading,
  beginWriting,
  type CopyPart,
  endTransfer,
  type Omission,
  readParts,
  writeParts,
} from '../../protocol/commands/copy.ts';
import { type Handler, handle } from '../call.ts';
import { sendDirectly } from '../cdp/playwright-internals.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { KnownOrigins } from '../storage/earlier-origins.ts';
import { readLogins } from './read-logins.ts';
import { createLoginWriter, type LoginWriter } from './write-logins.ts';

interface Transfer {
  browser: CDPSession;
  expiry: NodeJS.Timeout;
  steps?: ReturnType<typeof readLogins>;
  write?: LoginWriter;
}

// A reply is far smaller than the link's limit, and comes soon, so that the copy writes while the original reads on.
const REPLY_CHARACTERS = 1024 ** 2;
const REPLY_MS = 50;
// Longer than the copy may take to start. Only a hub that died leaves a transfer open.
const ABANDONED_MS = 300_000;

const interrupted = () =>
  new WheelhouseError('failed_precondition', 'Chromium restarted during the copy.', { next: 'Try again.' });

const inPrivate = () =>
  new WheelhouseError('human_in_control', 'A person has taken the wheel of the original in private.', {
    next: 'Copy it after the hand-back.',
  });

/** Both ends of copying a browser. They use no tab, so a busy, hung or paused page holds nothing up. */
export function copyHandlers(session: SessionDeps, known: KnownOrigins): Handler[] {
  const { context, host } = session;
  const transfers = new Map<string, Transfer>();

  async function end(id: string): Promise<void> {
    const transfer = transfers.get(id);
    transfers.delete(id);
    clearTimeout(transfer?.expiry);
    await transfer?.browser.detach().catch(() => {});
  }

  async function begin(id: string): Promise<Transfer> {
    const browser = await context.browser()?.newBrowserCDPSession().then(sendDirectly);
    if (!browser) throw interrupted();
    const transfer = { browser, expiry: setTimeout(end, ABANDONED_MS, id).unref() };
    transfers.set(id, transfer);
    return transfer;
  }

  function resume(id: string): Transfer | undefined {
    transfers.get(id)?.expiry.refresh();
    return transfers.get(id);
  }

  return [
    handle(beginReading, async ({ id, sites }) => {
      const transfer = await begin(id);
      transfer.steps = readLogins(transfer.browser, session, known, sites);
      return {};
    }),

    handle(readParts, async ({ id }) => {
      const steps = resume(id)?.steps;
      if (!steps) throw interrupted();
      const reply = { parts: [] as CopyPart[], omissions: [] as Omission[] };
      const until = Date.now() + REPLY_MS;
      for (let size = 0; size < REPLY_CHARACTERS && Date.now() < until; ) {
        const step = await steps.next();
        if (host.takeover.mode === 'private') throw inPrivate();
        if (step.done) return { ...reply, end: { emptySites: step.value } };
        const { part, omissions = [] } = step.value;
        reply.omissions.push(...omissions);
        if (!part) continue;
        reply.parts.push(part);
        size += (part.kind === 'storage' ? part.text : part.json).length;
      }
      return reply;
    }),

    handle(beginWriting, async ({ id }) => {
      const transfer = await begin(id);
      transfer.write = createLoginWriter(transfer.browser, host, known);
      return {};
    }),

    handle(writeParts, ({ id, parts }) => resume(id)?.write?.(parts) ?? Promise.reject(interrupted())),

    handle(endTransfer, ({ id }) => end(id).then(() => ({}))),
  ];
}
