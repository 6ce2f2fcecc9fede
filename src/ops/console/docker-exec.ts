import { request } from 'node:http';
import type { Duplex } from 'node:stream';
import { z } from 'zod';
import { createEngine, readFrames, refusalIn } from '../../base/docker-engine.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import type { StreamName } from './output.ts';

interface ExecOptions {
  Cmd: string[];
  Env?: string[];
  User?: string;
  WorkingDir?: string;
  AttachStdin?: boolean;
}

const createdSchema = z.object({ Id: z.string().regex(/^\w+$/) });
const stateSchema = z.object({ Running: z.boolean(), ExitCode: z.number().nullable() });

/** The few calls of the Engine API that a console needs. */
export function createDockerExec(host: string | undefined, container: string) {
  const engine = createEngine(host);

  function explain(error: unknown): never {
    const refusal = refusalIn(error);
    if (!refusal) throw error;
    const { status, said } = refusal;
    const fault = { 404: 'does not exist', 409: 'is not running' }[status] ?? `could not run the command: ${said}`;
    throw new WheelhouseError('unavailable', `The container ${container} ${fault}.`, {
      next: 'Check its name and state with `docker ps --all`.',
      details: { container_name: container },
    });
  }

  return {
    async create(options: ExecOptions, signal: AbortSignal): Promise<string> {
      const body = { AttachStdin: false, ...options, AttachStdout: true, AttachStderr: true };
      const path = `/containers/${encodeURIComponent(container)}/exec`;
      return (await engine.read(createdSchema, 'POST', path, { body, signal }).catch(explain)).Id;
    },

    /** Resolves when the output ends. Hanging up does not end the command. */
    async start(id: string, onOutput: (stream: StreamName, chunk: Buffer) => void, signal: AbortSignal) {
      const body = { Detach: false, Tty: false };
      await readFrames(await engine.open('POST', `/exec/${id}/start`, { body, signal }).catch(explain), onOutput);
    },

    /** Starts a command, and resolves with its stdin, which the engine closes when the connection ends. */
    startWithInput(id: string, signal: AbortSignal): Promise<Duplex> {
      const socketPath = engine.host.replace('unix://', '');
      const headers = { 'content-type': 'application/json', connection: 'Upgrade', upgrade: 'tcp' };
      return new Promise((resolve, reject) => {
        request({ socketPath, path: `/exec/${id}/start`, method: 'POST', headers, signal, agent: false })
          .on('upgrade', (_, input) => resolve(input.on('error', () => input.destroy()).resume()))
          .on('response', (response) => reject(new Error(`The engine answered ${response.destroy().statusCode}.`)))
          .on('error', reject)
          .end(JSON.stringify({ Detach: false, Tty: false }));
      });
    },

    /** Undefined while the command runs. */
    async exitCode(id: string, signal: AbortSignal): Promise<number | undefined> {
      const state = await engine.read(stateSchema, 'GET', `/exec/${id}/json`, { signal }).catch(explain);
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
