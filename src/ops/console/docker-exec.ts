import { type IncomingMessage, request } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { z } from 'zod';
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { pause } from '../../base/waiting.ts';
import type { StreamName } from './output.ts';

interface ExecOptions {
  Cmd: string[];
  Env?: string[];
  User?: string;
  WorkingDir?: string;
}

const FRAME_HEADER_BYTES = 8;
const STDERR_FRAME = 2;

const createdSchema = z.object({ Id: z.string().regex(/^\w+$/) });
const stateSchema = z.object({ Running: z.boolean(), ExitCode: z.number().nullable() });

/** The engine joins stdout and stderr into frames: a stream number, three zeros, a length and the bytes. */
export async function readFrames(
  source: AsyncIterable<Buffer>,
  onOutput: (stream: StreamName, chunk: Buffer) => void,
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

/** The three calls of the Engine API that a console needs. Paths carry no version, so any engine's own is used. */
export function createDockerExec(host: string, container: string) {
  function send(path: string, body: object | undefined, signal: AbortSignal): Promise<IncomingMessage> {
    const socketPath = /^unix:\/\/(.+)/.exec(host)?.[1];
    if (!socketPath) {
      throw new WheelhouseError('failed_precondition', 'The address of the Docker engine is not a unix socket.', {
        next: 'Use an address such as unix:///var/run/docker.sock.',
      });
    }
    return new Promise((resolve, reject) => {
      const method = body ? 'POST' : 'GET';
      const headers = { 'content-type': 'application/json' };
      request({ socketPath, path, method, headers, signal, agent: false }, resolve)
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
  }

  async function call(path: string, body: object | undefined, signal: AbortSignal): Promise<IncomingMessage> {
    const response = await send(path, body, signal);
    const status = response.statusCode ?? 500;
    if (status < 300) return response;
    const said = shorten((await text(response)).trim(), 300);
    const fault = { 404: 'does not exist', 409: 'is not running' }[status] ?? `could not run the command: ${said}`;
    throw new WheelhouseError('unavailable', `The container ${container} ${fault}.`, {
      next: 'Check its name and state with `docker ps --all`.',
      details: { container_name: container },
    });
  }

  return {
    async create(options: ExecOptions, signal: AbortSignal): Promise<string> {
      const body = { ...options, AttachStdin: false, AttachStdout: true, AttachStderr: true };
      const response = await call(`/containers/${encodeURIComponent(container)}/exec`, body, signal);
      return createdSchema.parse(await json(response)).Id;
    },

    /** Resolves when the output ends. Hanging up does not end the command. */
    async start(id: string, onOutput: (stream: StreamName, chunk: Buffer) => void, signal: AbortSignal) {
      await readFrames(await call(`/exec/${id}/start`, { Detach: false, Tty: false }, signal), onOutput);
    },

    /** Undefined while the command runs. */
    async exitCode(id: string, signal: AbortSignal): Promise<number | undefined> {
      const state = stateSchema.parse(await json(await call(`/exec/${id}/json`, undefined, signal)));
      return state.Running ? undefined : (state.ExitCode ?? undefined);
    },

    /** The engine learns of an exit a moment after the output ends. */
    async waitForExit(id: string, signal: AbortSignal): Promise<number> {
      for (;;) {
        const code = await this.exitCode(id, signal);
        if (code !== undefined) return code;
        await pause(20, signal);
      }
    },
  };
}
