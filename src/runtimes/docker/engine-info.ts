import { z } from 'zod';
import type { Engine } from '../../base/docker-engine.ts';

const versionSchema = z.object({
  Version: z.string(),
  ApiVersion: z.string(),
  Os: z.string(),
  Components: z.array(z.object({ Name: z.string() })).nullish(),
});

const infoSchema = z.object({
  NCPU: z.number(),
  MemoryLimit: z.boolean(),
  CpuCfsQuota: z.boolean(),
  PidsLimit: z.boolean(),
  SecurityOptions: z.array(z.string()).nullish(),
  /** Podman's own. Older versions leave it out of `SecurityOptions`. */
  Rootless: z.boolean().optional(),
});

const podmanInfoSchema = z.object({
  host: z.object({ cgroupVersion: z.string(), cgroupControllers: z.array(z.string()).nullish() }),
});

/** Through the Docker API, rootless Podman reports the kernel's controllers, and not those that its user may use. */
async function delegatedControllers(engine: Engine): Promise<string[]> {
  const { host } = await engine.read(podmanInfoSchema, 'GET', '/v4.0.0/libpod/info');
  return host.cgroupVersion === 'v2' ? (host.cgroupControllers ?? []) : [];
}

export type EngineInfo = Awaited<ReturnType<typeof readEngineInfo>>;

/** What this engine can do. It drops most limits that its kernel lacks with no more than a warning. */
export async function readEngineInfo(engine: Engine) {
  const [version, info] = await Promise.all([
    engine.read(versionSchema, 'GET', '/version'),
    engine.read(infoSchema, 'GET', '/info'),
  ]);
  const [major = 0, minor = 0] = version.ApiVersion.split('.').map(Number);
  const has = (feature: string) => (info.SecurityOptions ?? []).some((option) => option.startsWith(`name=${feature}`));
  const podman = (version.Components ?? []).some(({ Name }) => Name.startsWith('Podman'));
  const rootless = info.Rootless ?? has('rootless');
  const controllers = podman && rootless ? await delegatedControllers(engine) : ['memory', 'cpu', 'pids'];
  return {
    podman,
    rootless,
    version: version.Version,
    linux: version.Os === 'linux',
    // An engine that ignores a subpath would mount the whole volume. Podman's API version does not tell.
    subpaths: !podman && (major > 1 || minor >= 45),
    seccomp: has('seccomp'),
    cpus: info.NCPU,
    limitsMemory: info.MemoryLimit && controllers.includes('memory'),
    limitsCpu: info.CpuCfsQuota && controllers.includes('cpu'),
    limitsPids: info.PidsLimit && controllers.includes('pids'),
  };
}
