import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { MARKER } from './cast.ts';

/** Sends the table's samples to the cast's hub, and says what became of each. */
export function createProbe(cast) {
  async function send({ method, path, body, websocket }, credential) {
    const upgrade = {
      connection: 'upgrade',
      upgrade: 'websocket',
      'sec-websocket-version': '13',
      'sec-websocket-key': btoa('sixteen letters!'),
    };
    const headers = {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(websocket && upgrade),
      ...credential,
    };
    const asking = request(`${cast.hub.url}${path}`, { method, headers }).end(JSON.stringify(body));
    const [response] = await Promise.race([once(asking, 'response'), once(asking, 'upgrade')]);
    const staysOpen = response.statusCode === 101 || response.headers['content-type'] === 'text/event-stream';
    if (staysOpen) response.socket.destroy();
    const reply = staysOpen ? '' : await text(response);
    return {
      status: response.statusCode,
      reply,
      code: /"error_code":"(\w+)"/.exec(reply)?.[1],
      challenge: response.headers['www-authenticate'],
    };
  }

  /** Fills each `{thing}` with one of the owner's, and gives a twin of the request whose ids name nothing. */
  async function prepare(sample, owner) {
    let [real, twin] = [JSON.stringify(sample), JSON.stringify(sample)];
    const swaps = [];
    for (const [placeholder, kind] of new Map([...real.matchAll(/\{(\w+)\}/g)].map((match) => [match[0], match[1]]))) {
      const id = await cast.make(kind, owner);
      const unknown = `${id.slice(0, -3)}uuu`;
      swaps.push([unknown, id]);
      const written = (value) => (sample.path.includes(placeholder) ? encodeURIComponent(value) : value);
      [real, twin] = [real.replaceAll(placeholder, written(id)), twin.replaceAll(placeholder, written(unknown))];
    }
    const asIfReal = (reply) => swaps.reduce((result, [unknown, id]) => result.replaceAll(unknown, id), reply);
    return { real: JSON.parse(real), twin: JSON.parse(twin), asIfReal, ids: swaps.map(([, id]) => id) };
  }

  async function observe(sample, caller, headers = cast.headersOf(caller)) {
    const { real, twin, asIfReal, ids } = await prepare(sample, caller.on);
    cast.starts.mockClear();
    const { status, reply, code } = await send(real, headers);
    const knowsOther = (caller.on === 'other' && caller.reach) || (caller.role === 'admin' && caller.by === 'cookie');
    const beyondEcho = ids.reduce((rest, id) => rest.replaceAll(id, ''), reply);
    if (!knowsOther && beyondEcho.includes(MARKER)) return `told of another account: ${reply.slice(0, 300)}`;

    const isHidden = code === 'not_found' && ids.length > 0 && asIfReal((await send(twin, headers)).reply) === reply;
    if (!isHidden && sample.ends && new RegExp(sample.ends).test(`${status} ${reply}`)) return 'admitted';
    if (isHidden || code === 'permission_denied') {
      if (cast.starts.mock.calls.length > 0) return 'refused, but only after waking a browser';
      return isHidden ? 'hidden' : 'denied';
    }
    return status < 400 || code === 'unavailable' ? 'admitted' : `${status} ${reply.slice(0, 300)}`;
  }

  return { send, prepare, observe };
}
