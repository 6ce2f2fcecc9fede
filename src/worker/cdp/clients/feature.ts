import { WheelhouseError } from '../../../base/errors.ts';
import { admitCdpClient, cdpClientPath, disconnectCdpClient } from '../../../protocol/commands/cdp-clients.ts';
import { handle } from '../../call.ts';
import type { Feature } from '../../session/feature.ts';
import type { PageDocument } from '../../view/documents.ts';
import { watchBrowserFrames } from './browser-frames.ts';
import { type Client, createClient } from './client.ts';
import { watchSecretTabs } from './secret-tabs.ts';
import { trackTabUse } from './tab-use.ts';
import { createUploads } from './uploads.ts';

const MAX_CLIENTS = 16;
const HANDSHAKE_MS = 15_000;

/** The worker's half of the CDP endpoint. The hub admits a client over the link, and then opens its WebSocket. */
export const cdpClients: Feature = (session) => {
  const { context, host, tabs, views } = session;
  const { takeover, webSockets } = host;
  const clients = new Map<string, Client>();
  const findSecretTabs = watchSecretTabs(session);
  const browserFrames = watchBrowserFrames(session.router);
  const tabUseOf = trackTabUse(session);
  const uploads = createUploads(host);

  /** A client can listen in every page that it sees, so no secret may be typed there. */
  function expose(document: PageDocument): void {
    const pageId = tabs.of(document.page)?.loading.mainFrameId ?? '';
    if ([...clients.values()].some(({ hidesPage }) => !hidesPage(pageId))) {
      views.separation.expose([document], 'cdp client');
    }
  }
  views.onDocument(expose);

  // Also an open one: a person types passwords in it, and the rules on requests do not hold a person.
  const stopFollowing = takeover.onChange((mode) => {
    if (mode !== 'none') for (const client of clients.values()) client.end('A person has taken the wheel.');
  });
  context.once('close', stopFollowing);

  function requireRoom(): void {
    if (takeover.mode !== 'none') {
      throw new WheelhouseError('human_in_control', 'A person has the wheel, so no CDP client can connect.', {
        next: 'Connect again after the hand-back.',
      });
    }
    if (clients.size < MAX_CLIENTS) return;
    throw new WheelhouseError('resource_exhausted', `A browser may have ${MAX_CLIENTS} CDP clients.`, {
      next: 'Close one, or use another browser.',
    });
  }

  return [
    uploads.handler,

    handle(admitCdpClient, async ({ clientId, actor }) => {
      await host.policy.requireApplied();
      const secretTabs = await findSecretTabs();
      requireRoom();
      const hidden = secretTabs();
      const path = cdpClientPath(clientId);
      const client = createClient(session, {
        actor,
        hiddenPages: new Set(hidden.map(({ loading }) => loading.mainFrameId)),
        browserFrames,
        tabUse: tabUseOf(clientId, actor),
        stagedPaths: (given) => uploads.stagedPaths(actor, given),
        onEnd() {
          clients.delete(clientId);
          webSockets.delete(path);
        },
      });
      clients.set(clientId, client);
      for (const document of views.documents()) expose(document);
      setTimeout(() => client.isConnected() || client.end(), HANDSHAKE_MS).unref();

      await client.start();
      // Scripts begin with the first page. At the limit on tabs there is none.
      if (tabs.list().every((tab) => hidden.includes(tab) || tab.isolatedContext)) await tabs.open().catch(() => {});
      if (clients.has(clientId)) webSockets.set(path, client.accept);
      return { hiddenTabs: hidden.length };
    }),

    handle(disconnectCdpClient, async ({ clientId, reason }) => {
      clients.get(clientId)?.end(reason);
      return {};
    }),
  ];
};
