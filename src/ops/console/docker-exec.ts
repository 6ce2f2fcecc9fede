import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import { createEngine, readFrames, refusalIn } from '../../runtimes/docker/engine.ts';
import type { StreamName } from './output.ts';

interface ExecOptions {
  Cmd: string[];
  Env?: string[];
  User?: string;
  WorkingDir?: string;
}

const createdSchema = z.object({ Id: z.string().regex(/^\w+$/) });
const stateSchema = z.object({ Running: z.boolean(), ExitCode: z.number().nullable() });

/** The three calls of the Engine API that a console needs. */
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
      const body = { ...options, AttachStdin: false, AttachStdout: true, AttachStderr: true };
      const path = `/containers/${encodeURIComponent(container)}/exec`;
      return (await engine.read(createdSchema, 'POST', path, { body, signal }).catch(explain)).Id;
    },

    /** Resolves when the output ends. Hanging up does not end the command. */
    async start(id: string, onOutput: (stream: StreamName, chunk: Buffer) => void, signal: AbortSignal) {
      const body = { Detach: false, Tty: false };
      await readFrames(await engine.open('POST', `/exec/${id}/start`, { body, signal }).catch(explain), onOutput);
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
