import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCast } from '../journeys/authorization/cast.ts';
import { casesFor, flawOf, newErrors, shown } from './cases.ts';
import { requestsFor } from './requests.ts';

const REQUESTS_PER_ROUTE = 12;

let cast;
beforeAll(async () => {
  cast = await startCast();
});
afterAll(() => cast?.hub.close());

async function send({ method, path, headers, body }) {
  const { hostname, port } = new URL(cast.hub.url);
  const asking = request({ hostname, port, method, path, headers, agent: false }).end(body);
  const [response] = await once(asking, 'response');
  const type = response.headers['content-type'] ?? '';
  const staysOpen = method === 'GET' && type === 'text/event-stream';
  if (staysOpen) response.destroy();
  const reply = staysOpen ? '' : await text(response);
  return { status: response.statusCode, reply, json: reply && type.includes('/json') ? JSON.parse(reply) : undefined };
}

function flawOfReply(endpoint, { status, reply, json }) {
  if (json?.error_code) return flawOf(json);
  if (status >= 500 || /"code":-32603|Error internal:/.test(reply)) return `${status} ${shown(reply)}`;
  const speaksForItself = [405, 431].includes(status);
  if (status >= 400 && !speaksForItself && !reply) return `${status} with no reason`;
  const promised = status === 200 && json && endpoint.response?.safeParse(json);
  return promised?.error && `a reply unlike its schema: ${promised.error.message}`;
}

test('every route gives the reply that it promises, or a clear error', async () => {
  const flaws = [];
  const tally = { requests: 0, succeeded: 0 };
  for (const { endpoint } of cast.hub.routes) {
    const name = `${endpoint.method} ${endpoint.path}`;
    const takesInput = endpoint.body || endpoint.query || /[:]|oauth2|mcp|auth\//.test(endpoint.path);
    const requests = await requestsFor(endpoint, cast);
    for (const generated of casesFor(name, requests, takesInput ? REQUESTS_PER_ROUTE : 2)) {
      const answer = await send(generated).catch((error) => ({ status: 599, reply: error.message }));
      const found = [flawOfReply(endpoint, answer), ...newErrors(cast.hub)].filter(Boolean);
      if (found.length > 0) flaws.push(`${shown(generated)}: ${found.join('; ')}`);
      tally.requests += 1;
      if (answer.status < 400) tally.succeeded += 1;
    }
    if (/sign-out|sessions|password/.test(name)) await cast.signInAgain();
  }
  expect(flaws).toEqual([]);
  expect(tally.succeeded).toBeGreaterThan(tally.requests / 5);
});
