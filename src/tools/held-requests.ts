import { WheelhouseError } from '../base/errors.ts';
import { noSuchRequest, refused } from '../guard/request-errors.ts';
import type { HumanRequestRecord } from '../guard/request-records.ts';
import { awaitReleased } from '../protocol/commands/guard.ts';
import { actionReply } from './page-reply.ts';
import type { Services } from './services.ts';
import type { ToolContext } from './tool.ts';

type Deps = Pick<Services, 'requests' | 'heldRequests'>;

const requestLine = ({ summary }: HumanRequestRecord) => summary.replace(/^Send /, '');

export const noticesOf = ({ details }: WheelhouseError): unknown[] =>
  Array.isArray(details.notices) ? details.notices : [];

function stillHeld(request: HumanRequestRecord, { requests }: Deps): WheelhouseError {
  const { id, expires_at } = request;
  const url = requests.urlOf(id);
  const message = `The page is sending ${requestLine(request)}, which needs an approval. It is held in the browser and has not left. The request is ${id}, at ${url}`;
  return new WheelhouseError('approval_pending', message, {
    next: `Give your user that link, and wait with ask_human (action "wait", request_id "${id}"). It is sent once it is approved: do not cause it again.`,
    details: { request_id: id, url, expires_at, held_request: true },
  });
}

/** Resolves once the held request has been approved and sent. Throws if it is refused, or still held at `until`. */
export async function awaitSent(
  id: string,
  until: number,
  signal: AbortSignal,
  deps: Deps,
): Promise<HumanRequestRecord> {
  const decided = await deps.requests.waitFor(id, until, signal, ({ state }) => state !== 'pending');
  const request = decided?.browser_id ? await deps.heldRequests.deliver(decided.browser_id, id) : undefined;
  if (!request) throw noSuchRequest(id);
  if (request.state === 'used') return request;
  if (request.state === 'pending') throw stillHeld(request, deps);
  const { code, message, next, details } = refused(request);
  throw new WheelhouseError(code, `${message} ${requestLine(request)} was not sent.`, { next, details });
}

/** Says that the requests were sent, and what their answers changed on the page. */
export async function sentReply(sent: HumanRequestRecord[], { send }: Pick<ToolContext, 'send'>, snapshot?: boolean) {
  const lines = sent.map((request) => `${request.decided_by} approved ${requestLine(request)}, and it was sent.`);
  const result = await send(awaitReleased, { ids: sent.map(({ id }) => id), snapshot }).catch((error) => {
    // Whatever keeps the page from being read, the agent must learn that the request has left.
    throw error instanceof WheelhouseError ? error.withDetails({ notices: [...lines, ...noticesOf(error)] }) : error;
  });
  return actionReply(result, '', lines.join('\n'));
}
