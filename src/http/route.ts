import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type { Caller } from '../accounts/caller.ts';
import type { BodyOf, Endpoint, ParamsOf, QueryOf, ResponseOf } from '../protocol/api/endpoint.ts';

export type HttpContext = Context<{ Bindings: HttpBindings }>;

/** The answer of a route that has nothing more to say. */
export const DONE = { ok: true } as const;

interface Parsed<E extends Endpoint> {
  /** Checked against the endpoint's `access`. A public endpoint has one only if a good credential came along. */
  caller: E['access'] extends 'public' ? Caller | undefined : Caller;
  params: ParamsOf<E>;
  query: QueryOf<E>;
}

type RouteRequest<E extends Endpoint> = Parsed<E> & { body: BodyOf<E>; http: HttpContext };

type UpgradeRequest<E extends Endpoint> = Parsed<E> & { request: IncomingMessage; socket: Duplex; head: Buffer };

/** Host, Origin, credential and role are checked, and the input parsed, before either function runs. */
export interface Route {
  endpoint: Endpoint;
  respond?(request: never): Promise<unknown>;
  upgrade?(request: never): Promise<void>;
  /** What anyone's navigation gets instead, since it cannot carry a session's key. It must hold nothing private. */
  publicPage?(): Promise<Response>;
}

/** A thrown WheelhouseError becomes its status and JSON. */
export function route<E extends Endpoint>(
  endpoint: E,
  respond: (request: RouteRequest<E>) => Promise<ResponseOf<E> | Response>,
): Route {
  return { endpoint, respond };
}

/** A WebSocket. An error thrown before the socket is taken over is answered as for any route. */
export function upgradeRoute<E extends Endpoint>(
  endpoint: E,
  upgrade: (request: UpgradeRequest<E>) => Promise<void>,
): Route {
  return { endpoint, upgrade };
}
