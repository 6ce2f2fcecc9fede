import { createServer, type Socket } from 'node:net';
import { toWheelhouseError, WheelhouseError } from '../../base/errors.ts';
import { openLineChannel } from '../../base/line-channel.ts';
import type { Logger } from '../../base/logger.ts';
import { shorten } from '../../base/text.ts';
import type { OpsSettings } from '../../config/sections/ops.ts';
import { toFailure } from '../../protocol/failure.ts';
import { MAX_OPS_REQUEST_BYTES, type OpsReply, type OpsRequest, opsRequestSchema } from '../../protocol/ops-link.ts';
import { openMachine } from '../machine.ts';
import { maskText } from '../mask-secrets.ts';
import { perform } from './operations.ts';
import { listenPrivately } from './private-socket.ts';

export interface OpsAgent {
  /** Kills the console commands that still run, and removes the socket. */
  close(): Promise<void>;
}

const MAX_CONNECTIONS = 64;
const SILENCE_MS = 10_000;

/** What the agent logs about a request. A compromised hub cannot alter this log. */
function describe({ operation, params }: OpsRequest) {
  const mask = (_: string, value: unknown) => (typeof value === 'string' ? maskText(value) : value);
  return { operation, params: shorten(JSON.stringify(params ?? null, mask), 1000) };
}

export async function startOpsAgent(
  settings: OpsSettings,
  logger: Logger,
  machine = openMachine(settings.tools),
): Promise<OpsAgent> {
  const connections = new Set<() => Promise<void>>();

  async function answer(request: OpsRequest, cancelled: AbortSignal): Promise<OpsReply> {
    try {
      const result = await perform(machine, request, cancelled);
      logger.info(describe(request), 'Done');
      return { result };
    } catch (thrown) {
      const error = toWheelhouseError(thrown);
      logger.warn({ ...describe(request), outcome: error.code, err: error.cause }, error.message);
      return { failure: toFailure(error) };
    }
  }

  function accept(socket: Socket): void {
    const cancel = new AbortController();
    let work: Promise<void> | undefined;

    async function stop(): Promise<void> {
      const next = "Read the target's state before trying again.";
      cancel.abort(new WheelhouseError('outcome_unknown', 'The request was cut off before it ended.', { next }));
      await work;
      socket.destroySoon();
      connections.delete(stop);
    }

    const channel = openLineChannel<OpsRequest, OpsReply>(socket, {
      schema: opsRequestSchema,
      maxLineBytes: MAX_OPS_REQUEST_BYTES,
      onMessage(request) {
        socket.setTimeout(0);
        work ??= answer(request, cancel.signal).then((reply) => {
          channel.send(reply);
          socket.destroySoon();
        });
      },
      onClose(fault) {
        if (fault && !work) logger.warn(fault.message);
        void stop();
      },
    });
    socket.setTimeout(SILENCE_MS, channel.close);
    connections.add(stop);
  }

  const server = createServer(accept);
  server.maxConnections = MAX_CONNECTIONS;
  await listenPrivately(server, settings.ops_agent);
  logger.info({ socket: settings.ops_agent.socket }, 'The ops agent is listening');

  return {
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      await Promise.all([...connections].map((stop) => stop()));
      await closed;
    },
  };
}
