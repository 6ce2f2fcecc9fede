import { z } from 'zod';
import type { Engine } from '../../base/docker-engine.ts';

const versionSchema = z.object({ Version: z.string(), ApiVersion: z.string(), Os: z.string() });

const infoSchema = z.object({
  NCPU: z.number(),
  MemoryLimit: z.boolean(),
  CpuCfsQuota: z.boolean(),
  PidsLimit: z.boolean(),
  SecurityOptions: z.array(z.string()).nullish(),
});

export type EngineFacts = Awaited<ReturnType<typeof factsOf>>;

/** What this engine can do. It drops most limits that its kernel lacks with no more than a warning. */
export async function factsOf(engine: Engine) {
  const [version, info] = await Promise.all([
    engine.read(versionSchema, 'GET', '/version'),
    engine.read(infoSchema, 'GET', '/info'),
  ]);
  const [major = 0, minor = 0] = version.ApiVersion.split('.').map(Number);
  return {
    version: version.Version,
    linux: version.Os === 'linux',
    // Older engines ignore a subpath, and would mount the whole volume.
    subpaths: major > 1 || minor >= 45,
    seccomp: (info.SecurityOptions ?? []).some((option) => option.startsWith('name=seccomp')),
    cpus: info.NCPU,
    limitsMemory: info.MemoryLimit,
    limitsCpu: info.CpuCfsQuota,
    limitsPids: info.PidsLimit,
  };
}
