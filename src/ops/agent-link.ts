import { once } from 'node:events';
import { connect } from 'node:net';
import type { z } from 'zod';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { openLineChannel } from '../base/line-channel.ts';
import { untilAborted } from '../base/waiting.ts';
import { fromFailure } from '../protocol/failure.ts';
import {
  MAX_OPS_REPLY_BYTES,
  OPERATIONS,
  OPS_LINK_VERSION,
  type Operation,
  type OperationParams,
  type OperationResult,
  type OpsReply,
  type OpsRequest,
  opsReplySchema,
} from '../protocol/ops-link.ts';
import { type CallDeadline, workTimeoutMs } from './time-limit.ts';

export type AgentLink = ReturnType<typeof createAgentLink>;

function unreachable(path: string, cause: unknown): WheelhouseError {
  const accessDenied = systemCodeOf(cause) === 'EACCES';
  return new WheelhouseError(
    'unavailable',
    `The ops agent ${accessDenied ? "refuses connections from the hub's user" : 'is not running'}.`,
    {
      next: accessDenied
        ? "Nothing was changed. Set ops_agent.hub_user in the agent's settings to the hub's user."
        : 'Nothing was changed. An admin can start it with `wheelhouse ops-agent`; then try again.',
      details: { socket: path },
      cause,
    },
  );
}

/** The hub's end of the ops link. Every request dials anew, so an agent that comes back is found at once. */
export function createAgentLink(path: string) {
  async function dial() {
    const socket = connect(path);
    await once(socket, 'connect').catch((cause) => {
      throw unreachable(path, cause);
    });
    return socket;
  }

  return {
    /** Throws `unavailable` unless the agent listens. */
    async probe(): Promise<void> {
      (await dial()).destroy();
    },

    async ask<Name extends Operation>(
      operation: Name,
      params: OperationParams<Name>,
      bounds: CallDeadline,
    ): Promise<OperationResult<Name>> {
      const socket = await dial();
      try {
        bounds.signal.throwIfAborted();
        const replied = new Promise<OpsReply>((onMessage, reject) => {
          const onClose = (cause?: Error) => {
            const next = "It may have been carried out. Read the target's state before trying again.";
            reject(
              new WheelhouseError('outcome_unknown', 'The ops agent disconnected during the request.', { next, cause }),
            );
          };
          openLineChannel<OpsReply, OpsRequest>(socket, {
            schema: opsReplySchema,
            maxLineBytes: MAX_OPS_REPLY_BYTES,
            onMessage,
            onClose,
          }).send({
            version: OPS_LINK_VERSION,
            operation,
            params,
            hub_pid: process.pid,
            timeout_ms: workTimeoutMs(bounds),
          });
        });
        const reply = await untilAborted(replied, bounds.signal);
        if ('failure' in reply) throw fromFailure(reply.failure);
        const schema: z.ZodType = OPERATIONS[operation].result;
        return schema.parse(reply.result) as OperationResult<Name>;
      } finally {
        socket.destroy();
      }
    },
  };
}
