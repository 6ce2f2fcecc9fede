import { createHmac, randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { systemCodeOf } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { readOrCreateKey } from '../base/key-file.ts';
import type { Logger } from '../base/logger.ts';
import { backoffMs, withTimeout } from '../base/waiting.ts';
import type { Settings } from '../config/settings.ts';
import { maskAddresses, maskAddressesIn } from '../protocol/mask-addresses.ts';
import type { Store } from '../store/store.ts';

interface WebhookEvent {
  /** Such as `request.opened`. */
  event: string;
  /** One message for a person. It may quote a page or an agent. */
  text: string;
  /** Where a person goes next. It carries no credential. */
  url?: string;
  data: Record<string, unknown>;
}

export interface Notifier {
  /** Resolves once the event is stored; it is delivered afterwards, by this hub or the next. Never rejects. */
  send(event: WebhookEvent): Promise<void>;
  close(): Promise<void>;
}

type Delivery = { id: string; body: string; attempts: number; due_at: number };

const MAX_ATTEMPTS = 10;
const ATTEMPT_TIMEOUT_MS = 10_000;
const POLL_MS = 500;

/** Slack would read these as a mention or a link. */
const escapeForSlack = (text: string) => text.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;');

function secretOf({ notify, data_dir: dataDir }: Settings): string {
  const newKey = () => `whsec_${randomBytes(32).toString('base64')}`;
  return notify.webhook_secret || readOrCreateKey(join(dataDir, 'webhook.key'), newKey);
}

/** The headers of the Standard Webhooks specification, for which there are verifiers in most languages. */
function signedHeaders(secret: string, { id, body }: Delivery): Record<string, string> {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
  return { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': `v1,${signature}` };
}

export function createNotifier({
  settings,
  store,
  logger,
}: {
  settings: Settings;
  store: Store;
  logger: Logger;
}): Notifier {
  const { webhook_url: address } = settings.notify;
  if (!address) return { send: async () => undefined, close: async () => undefined };
  const db = store.db.withTables<{ webhook_outbox: Delivery }>();
  const secret = secretOf(settings);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let flushing: Promise<void> | undefined;

  /** Returns why it failed, or undefined if it was delivered. Slack's address is a secret, so the reason never quotes it. */
  async function tryPost(url: string, delivery: Delivery): Promise<string | undefined> {
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...signedHeaders(secret, delivery) },
        body: delivery.body,
        redirect: 'manual',
        signal: withTimeout(closing.signal, ATTEMPT_TIMEOUT_MS),
      });
      await response.body?.cancel();
      return response.ok ? undefined : `status ${response.status}`;
    } catch (error) {
      return (error instanceof Error && systemCodeOf(error.cause)) || 'no answer';
    }
  }

  async function attempt(url: string, delivery: Delivery): Promise<void> {
    const { id } = delivery;
    const attempts = delivery.attempts + 1;
    const row = () => db.updateTable('webhook_outbox').where('id', '=', id);
    // Claimed for the length of one attempt, so that two hubs do not both post it.
    const claim = row().where('attempts', '=', delivery.attempts);
    const claimed = await claim.set({ attempts, due_at: Date.now() + ATTEMPT_TIMEOUT_MS + 1000 }).executeTakeFirst();
    if (claimed.numUpdatedRows === 0n) return;
    const failure = await tryPost(url, delivery);
    if (failure)
      logger.warn({ fault: failure, attempts, giving_up: attempts >= MAX_ATTEMPTS }, 'The webhook was not delivered');
    if (!failure || attempts >= MAX_ATTEMPTS) await db.deleteFrom('webhook_outbox').where('id', '=', id).execute();
    else
      await row()
        .set('due_at', Date.now() + backoffMs(attempts, 1000, 300_000))
        .execute();
  }

  function flush(url: string): void {
    if (closing.signal.aborted) return;
    flushing ??= db
      .selectFrom('webhook_outbox')
      .selectAll()
      .where('due_at', '<=', Date.now())
      .orderBy('due_at')
      .limit(10)
      .execute()
      .then(async (due) => void (await Promise.all(due.map((delivery) => attempt(url, delivery)))))
      .catch((error) => logger.error({ err: error }, 'Webhooks could not be read or marked'))
      .finally(() => {
        flushing = undefined;
      });
  }

  const timer = setInterval(() => flush(address), POLL_MS).unref();

  return {
    async send({ event, text, url, data }) {
      // Slack shows `text`, reads no markup in it with `mrkdwn` off, and ignores the other fields.
      const message = {
        text: escapeForSlack([maskAddresses(text), url].filter(Boolean).join('\n')),
        mrkdwn: false,
        unfurl_links: false,
      };
      const body = JSON.stringify({ ...message, event, at: Date.now(), url, data: maskAddressesIn(data) });
      try {
        await db
          .insertInto('webhook_outbox')
          .values({ id: newId('msg'), body, attempts: 0, due_at: 0 })
          .execute();
        flush(address);
      } catch (error) {
        logger.error({ err: error, event }, 'A webhook could not be stored');
      }
    },
    async close() {
      clearInterval(timer);
      closing.abort();
      await flushing;
    },
  };
}
