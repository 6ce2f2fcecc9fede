import { z } from 'zod';
import { type Engine, ifMissing, readFrames, refusalIn } from '../../base/docker-engine.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import type { Sandbox } from '../runtime.ts';
import { containerName, LABELS } from './container-config.ts';

export const buildImageHint = (image: string) =>
  `Build it in the project's folder: docker build -f deploy/Dockerfile -t ${image} .`;

const REMOVAL_TIMEOUT_MS = 30_000;

const labelsSchema = z.record(z.string(), z.string());
const createdSchema = z.object({ Id: z.string() });
const listSchema = z.array(z.object({ Labels: labelsSchema }));
const containerSchema = z.object({
  Id: z.string(),
  State: z.object({ Running: z.boolean() }),
  Config: z.object({ Labels: labelsSchema.nullable() }),
});

export async function createContainer(engine: Engine, name: string, config: { Image: string }): Promise<string> {
  try {
    return (await engine.read(createdSchema, 'POST', `/containers/create?name=${name}`, { body: config })).Id;
  } catch (cause) {
    const { status, said = '' } = refusalIn(cause) ?? {};
    if (status === 404 && /image/i.test(said)) {
      throw new WheelhouseError('failed_precondition', `The Docker engine has no image ${config.Image}.`, {
        next: buildImageHint(config.Image),
      });
    }
    if (status !== 409) throw cause;
    throw new WheelhouseError('failed_precondition', `Another hub's container, ${name}, has this browser's profile.`, {
      next: `Stop the browser in that hub. If that hub is gone, run: docker rm --force ${name}`,
    });
  }
}

/** Resolves once the container, and so each of its processes, is gone. */
export async function removeContainer(engine: Engine, id: string): Promise<void> {
  for (const giveUpAt = Date.now() + REMOVAL_TIMEOUT_MS; ; await pause(50)) {
    try {
      return await engine.send('DELETE', `/containers/${id}?force=true`).catch(ifMissing);
    } catch (error) {
      // Someone else is removing it.
      if (refusalIn(error)?.status !== 409 || Date.now() > giveUpAt) throw error;
    }
  }
}

export async function containerLogs(engine: Engine, id: string, lines: number): Promise<string> {
  const chunks: Buffer[] = [];
  const frames = await engine.open('GET', `/containers/${id}/logs?stdout=true&stderr=true&tail=${lines}`);
  await readFrames(frames, (_, chunk) => chunks.push(chunk));
  return Buffer.concat(chunks).toString();
}

/** A browser's container, running or not, if this hub made it. */
export async function findContainer(engine: Engine, hubId: string, browserId: string) {
  const path = `/containers/${containerName(browserId)}/json`;
  const found = await engine.read(containerSchema, 'GET', path).catch(ifMissing);
  const labels = found?.Config.Labels;
  if (!found || labels?.[LABELS.hub] !== hubId) return undefined;
  return { id: found.Id, running: found.State.Running, generation: Number(labels[LABELS.generation]) };
}

export async function listRunning(engine: Engine, hubId: string): Promise<Sandbox[]> {
  const filters = encodeURIComponent(JSON.stringify({ label: [`${LABELS.hub}=${hubId}`] }));
  const containers = await engine.read(listSchema, 'GET', `/containers/json?filters=${filters}`);
  return containers.flatMap(({ Labels: { [LABELS.browser]: browserId, [LABELS.generation]: generation } }) =>
    browserId ? [{ browserId, generation: Number(generation) }] : [],
  );
}
