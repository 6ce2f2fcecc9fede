import { connectCdp, connectCdpByTicket, createCdpUrl } from '../../protocol/api/cdp.ts';
import type { Registry } from '../../tools/registry.ts';
import type { Services } from '../../tools/services.ts';
import { followCdpClients } from '../cdp/client-events.ts';
import { createCdpGateway } from '../cdp/gateway.ts';
import { createTickets } from '../cdp/tickets.ts';
import { type Route, route, upgradeRoute } from '../route.ts';

export function cdpRoutes(services: Services, registry: Registry): Route[] {
  const { settings, browsers, publicUrl } = services;
  const tickets = createTickets(settings);
  const gateway = createCdpGateway(services, registry, tickets);
  followCdpClients(services, tickets);

  return [
    upgradeRoute(connectCdp, async ({ caller, query, ...upgrade }) =>
      gateway.accept(caller, await browsers.resolve(caller, query.browser_id, 'control'), upgrade),
    ),

    route(createCdpUrl, async ({ caller, body }) => {
      const { id } = await browsers.resolve(caller, body.browser_id, 'control');
      const { ticket, expiresAt } = tickets.issue(caller, id);
      return { url: `${publicUrl.replace(/^http/, 'ws')}/cdp/${ticket}`, browser_id: id, expires_at: expiresAt };
    }),

    upgradeRoute(connectCdpByTicket, async ({ params, ...upgrade }) => {
      const { maker, browserId } = tickets.redeem(params.ticket);
      const caller = await gateway.current(maker);
      await gateway.accept(caller, await browsers.existing(caller, browserId, 'control'), upgrade);
    }),
  ];
}
