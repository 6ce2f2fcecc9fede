import { type IncomingMessage, request } from 'node:http';
import { json, text } from 'node:stream/consumers';
import type { z } from 'zod';
import { systemCodeOf, WheelhouseError } from './errors.ts';
import { shorten } from './text.ts';

interface CallOptions {
  body?: object;
  signal?: AbortSignal;
}

type Method = 'GET' | 'POST' | 'DELETE';

const TIMEOUT_MS = 60_000;
const FRAME_HEADER_BYTES = 8;
const STDERR_FRAME = 2;

/** The engine joins stdout and stderr into frames: a stream number, three zeros, a length and the bytes. */
export async function readFrames(
  source: AsyncIterable<Buffer>,
  onOutput: (stream: 'stdout' | 'stderr', chunk: Buffer) => void,
): Promise<void> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of source) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= FRAME_HEADER_BYTES) {
      const end = FRAME_HEADER_BYTES + pending.readUInt32BE(4);
      if (pending.length < end) break;
      onOutput(pending[0] === STDERR_FRAME ? 'stderr' : 'stdout', pending.subarray(FRAME_HEADER_BYTES, end));
      pending = pending.subarray(end);
    }
  }
}

/** The HTTP status and message of an Engine API error. Undefined for any other error. */
export function refusalIn(error: unknown): { status: number; said: string } | undefined {
  const { engine_status: status, engine_message: said } = error instanceof WheelhouseError ? error.details : {};
  return typeof status === 'number' ? { status, said: String(said) } : undefined;
}

/** For `catch`: turns "not found" into undefined, and rethrows any other error. */
export function ifMissing(error: unknown): undefined {
  if (refusalIn(error)?.status !== 404) throw error;
}

async function refusal(response: IncomingMessage): Promise<WheelhouseError> {
  let said = (await text(response)).trim();
  try {
    said = String(JSON.parse(said).message ?? said);
  } catch {
    // A proxy in front of the engine may answer in plain text.
  }
  said = shorten(said, 500);
  return new WheelhouseError('unavailable', `The Docker engine refused: ${said}`, {
    details: { engine_status: response.statusCode, engine_message: said },
  });
}

export type Engine = ReturnType<typeof createEngine>;

/** A client of the Engine API. Paths carry no version, so any engine's own is used. */
export function createEngine(address: string | undefined) {
  const host = address ?? (process.env.DOCKER_HOST || 'unix:///var/run/docker.sock');

  /** Resolves once the response headers have arrived. */
  async function open(method: Method, path: string, { body, signal }: CallOptions = {}): Promise<IncomingMessage> {
    const socketPath = /^unix:\/\/(.+)/.exec(host)?.[1];
    if (!socketPath) {
      throw new WheelhouseError('failed_precondition', 'The address of the Docker engine is not a unix socket.', {
        next: 'Use an address such as unix:///var/run/docker.sock.',
      });
    }
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const headers = { 'content-type': 'application/json' };
      const options = { socketPath, path, method, headers, agent: false };
      request({ ...options, signal: signal ?? AbortSignal.timeout(TIMEOUT_MS) }, resolve)
        .on('error', (error) => {
          reject(
            new WheelhouseError('unavailable', `The Docker engine did not answer (${systemCodeOf(error)}).`, {
              next: `Check that it runs, and that this user may use ${socketPath}.`,
              cause: error,
            }),
          );
        })
        .end(body && JSON.stringify(body));
    });
    if ((response.statusCode ?? 500) >= 400) throw await refusal(response);
    return response;
  }

  return {
    host,
    open,

    /** For a request whose response body is not needed. */
    async send(method: Method, path: string, options?: CallOptions): Promise<void> {
      await text(await open(method, path, options));
    },

    async read<Shape extends z.ZodType>(shape: Shape, method: Method, path: string, options?: CallOptions) {
      return shape.parse(await json(await open(method, path, options)));
    },
  };
}
