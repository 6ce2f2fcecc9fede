// Has a client that can open links show its user a request that waits for them. This decides nothing: only the
// dashboard does.
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  type ServerContext,
  type Transport,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';

type McpRequest = ServerContext['mcpReq'];

const MESSAGE = 'An agent is waiting for you in Wheelhouse. Open the request to see what it asks.';

const capabilitiesSchema = z.object({ elicitation: z.object({ url: z.object({}) }) });
const dismissedSchema = z.object({ request: z.object({ action: z.enum(['cancel', 'decline']) }) });

export const supportsUrlElicitation = (capabilities: unknown) => capabilitiesSchema.safeParse(capabilities).success;

/**
 * The 2026 protocol: in place of `pendingText`, the reply asks the client to show the link and to send the call again.
 * Each call does so once at most.
 */
export function elicitAndRetry(error: WheelhouseError, pendingText: string, request: McpRequest) {
  if (error.code !== 'approval_pending') return undefined;
  const { url, steps_done: stepsDone } = error.details;
  const envelope: Record<string, unknown> = { ...request.envelope };
  if (!supportsUrlElicitation(envelope[CLIENT_CAPABILITIES_META_KEY])) return undefined;
  // Sending a batch again would repeat the steps before the held one.
  if (request.inputResponses !== undefined || stepsDone || typeof url !== 'string') return undefined;
  return inputRequired({
    inputRequests: { request: inputRequired.elicitUrl({ url, message: MESSAGE }) },
    requestState: pendingText,
  });
}

/**
 * If the user dismissed the link, nobody is about to decide, so the retry gets the earlier reply at once. That text
 * comes back from the client and goes only to it, so it needs no signature.
 */
export function replyIfDismissed(request: McpRequest): CallToolResult | undefined {
  const text = request.requestState();
  if (typeof text !== 'string' || !dismissedSchema.safeParse(request.inputResponses).success) return undefined;
  return { isError: true, content: [{ type: 'text', text }] };
}

/**
 * The 2025 protocol: sends the link on the call's own stream, while the call waits. The client's answer could reach
 * any replica and would change nothing, so it is not awaited.
 */
export function elicitDuringCall(transport: Transport | undefined, request: McpRequest, url: string): void {
  const id = newId('elicit');
  const params = { mode: 'url', elicitationId: id, url, message: MESSAGE };
  transport
    ?.send({ jsonrpc: '2.0', id, method: 'elicitation/create', params }, { relatedRequestId: request.id })
    // The call's own reply has the link too.
    .catch(() => undefined);
}
