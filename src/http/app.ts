import { type IncomingMessage, type RequestListener, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { type Caller, requirePerson, requireRole } from '../accounts/caller.ts';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import type { Endpoint } from '../protocol/api/endpoint.ts';
import { SESSION_KEY_HEADER, SIGNATURE_PARAMETER } from '../protocol/session-key.ts';
import type { Upgrade } from '../screens/gateway/viewer-socket.ts';
import type { Registry } from '../tools/registry.ts';
import type { Services } from '../tools/services.ts';
import { readJson } from './body.ts';
import { API_HEADERS, errorResponse } from './error-response.ts';
import { createIdentify } from './identity.ts';
import { createOriginCheck } from './origins.ts';
import { parseRequestPart } from './parse-request.ts';
import type { HttpContext, Route } from './route.ts';

export interface HttpApp {
  onRequest: RequestListener;
  onUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
}

const accountDisabled = () =>
  new WheelhouseError('unauthenticated', 'Your account is disabled.', {
    next: 'Ask an admin to enable it.',
    details: { account_disabled: true },
  });

function requireAccess(
  registry: Registry,
  { access, summary }: Endpoint,
  caller: Caller | undefined,
  headers: Headers,
): void {
  if (access === 'public') return;
  if (!caller) {
    const message = headers.has('authorization')
      ? 'That token is not valid: it may be mistyped, revoked or expired.'
      : 'This needs a token or a sign-in.';
    const cookieAlone = headers.has('cookie') && !headers.has('authorization') && !headers.has(SESSION_KEY_HEADER);
    throw new WheelhouseError('unauthenticated', message, {
      next: cookieAlone
        ? `A cookie alone is not enough. Go through the dashboard, or also send the session_key that signing in gave, as the header ${SESSION_KEY_HEADER}.`
        : 'Send "Authorization: Bearer TOKEN" with a token from the dashboard or from `wheelhouse token create`.',
    });
  }
  const what = `This route (${summary.split(/[.:;,]/)[0]})`;
  if (access.person) requirePerson(caller, what);
  requireRole(caller, access.role, what);
  if (access.capability) registry.requireCapability(caller, access.capability, what);
}

/** A browser sends its cookie with an image or a form of any site, and leaves the Origin out of some of those. */
function refuseCrossSiteCookie({ access, path }: Endpoint, headers: Headers): void {
  const site = headers.get('sec-fetch-site');
  const visit = headers.get('sec-fetch-dest') === 'document' && path !== '/sse';
  if (access === 'public' || headers.has('authorization') || visit) return;
  if (site === 'cross-site' || site === 'same-site') {
    throw new WheelhouseError('permission_denied', 'Requests from pages of other sites are refused.');
  }
}

// Detected by `Accept`, since browsers send no Sec-Fetch headers over plain HTTP.
const isNavigation = (headers: Headers) =>
  /\btext\/html\b/.test(headers.get('accept') ?? '') && !/^Bearer\b/i.test(headers.get('authorization') ?? '');

/** Serves the routes. Each request passes the same checks here, a WebSocket's too, before any route sees it. */
export function createApp(services: Services, registry: Registry, routes: Route[], localKey: string): HttpApp {
  const { settings, logger, accounts, publicUrl } = services;
  const checkOrigin = createOriginCheck(settings, publicUrl);
  const identify = createIdentify(accounts, registry, localKey);

  async function checkRequest(endpoint: Endpoint, headers: Headers, request: HttpContext['req']) {
    const caller = await identify(headers, endpoint.method === 'GET' ? request.url : undefined);
    if (!caller && endpoint.access !== 'public' && (await accounts.wasDisabled(headers))) throw accountDisabled();
    requireAccess(registry, endpoint, caller, headers);
    refuseCrossSiteCookie(endpoint, headers);
    const { [SIGNATURE_PARAMETER]: _, ...query } = request.query();
    return { caller, params: request.param(), query: parseRequestPart(endpoint.query, query, 'query') };
  }

  function router<Bindings extends object>() {
    return new Hono<{ Bindings: Bindings }>()
      .use(async (http, next) => {
        checkOrigin(http.req.raw.headers);
        await next();
      })
      .notFound((http) => {
        const error = new WheelhouseError('not_found', `There is no ${http.req.method} route at this address.`, {
          next: 'MCP is at /mcp, and /api/openapi.json lists every route.',
          details: { no_route: true },
        });
        return errorResponse(error, '');
      })
      .onError((thrown, http) => {
        const error = toWheelhouseError(thrown);
        // The route's pattern, since a real path or query may hold a code.
        if (error.code === 'internal')
          logger.error({ err: error.cause ?? error, route: http.req.routePath }, 'A request failed');
        return errorResponse(error, accounts.challenge(http.req.url));
      });
  }

  const requests = router<HttpBindings>();
  const upgrades = router<Upgrade>();
  const TAKEN_OVER = 204;

  for (const { endpoint, respond, upgrade, publicPage } of routes) {
    requests.on(endpoint.method, endpoint.path, async (http) => {
      if (publicPage && isNavigation(http.req.raw.headers)) return publicPage();
      const checked = await checkRequest(endpoint, http.req.raw.headers, http.req);
      if (!respond) throw new WheelhouseError('invalid_argument', 'This address takes only a WebSocket.');
      const body =
        endpoint.body && parseRequestPart(endpoint.body, await readJson(http, settings.limits.request_body), 'body');
      const reply = await respond({ ...checked, body, http } as never);
      if (reply instanceof Response) return reply;
      return http.json(reply as object, 200, API_HEADERS);
    });
    if (!upgrade) continue;
    upgrades.get(endpoint.path, async (http) => {
      await upgrade({ ...(await checkRequest(endpoint, http.req.raw.headers, http.req)), ...http.env } as never);
      return http.body(null, TAKEN_OVER);
    });
  }

  async function answerUpgrade({ request, socket, head }: Upgrade): Promise<void> {
    const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [name, String(value)]);
    const asRequest = new Request(new URL(request.url ?? '/', publicUrl), { headers });
    const response = await upgrades.fetch(asRequest, { request, socket, head });
    if (response.status === TAKEN_OVER) return;
    const body = await response.text();
    const lines = [...response.headers, ['content-length', Buffer.byteLength(body)], ['connection', 'close']];
    const top = [
      `HTTP/1.1 ${response.status} ${STATUS_CODES[response.status]}`,
      ...lines.map((pair) => pair.join(': ')),
    ];
    socket.end(`${top.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
  }

  return {
    onRequest: getRequestListener(requests.fetch as Parameters<typeof getRequestListener>[0], {
      overrideGlobalObjects: false,
    }),
    onUpgrade(request, socket, head) {
      socket.on('error', () => socket.destroy());
      answerUpgrade({ request, socket, head }).catch(() => socket.destroy());
    },
  };
}
