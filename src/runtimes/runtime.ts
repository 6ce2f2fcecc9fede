import type { Duplex } from 'node:stream';
import type { Isolation } from '../protocol/api/admin.ts';
import type { BROWSER_TYPES, WorkerSpec } from '../protocol/launch.ts';
import type { Channel } from '../protocol/worker-link.ts';

export interface Check {
  name: string;
  ok: boolean;
  detail: string;
  /** What to do about a failure. */
  fix?: string;
}

/** What the hub decides about a sandbox. The runtime adds where things are inside it. */
export interface SandboxSpec
  extends Omit<WorkerSpec, 'paths' | 'executablePath' | 'chromiumSandbox' | 'privateLoopback' | 'cluster'> {
  browserType: (typeof BROWSER_TYPES)[number];
  /** If true, the profile may be lost with the sandbox, which saves a volume claim on Kubernetes. */
  throwAway?: boolean;
}

export interface Sandbox {
  browserId: string;
  generation: number;
}

/** Makes sandboxes, which outlive the hub. Every method may be repeated safely. */
export interface Runtime {
  check(): Promise<Check[]>;
  isolation(): Promise<Isolation>;
  /** Address rules for what a browser must never reach, where sandboxes and hubs share a network. */
  ownAddresses?(): string[];
  /** Resolves once the sandbox is launched. Any older one of the same browser is ended first. */
  start(spec: SandboxSpec): Promise<void>;
  /** Reconnects a sandbox that an earlier hub started to this hub's egress proxy. */
  adopt(browserId: string): Promise<void>;
  /** If true, all sandboxes share one egress listener, which `list` opens, so `adopt` need not be repeated. */
  sharedEgress?: boolean;
  /** The sandboxes that are alive. Rejects, rather than leave any out, when it cannot tell. */
  list(): Promise<Sandbox[]>;
  isAlive(browserId: string): Promise<boolean>;
  /** Resolves once none of the sandbox's processes is left. The profile stays. */
  stop(browserId: string): Promise<void>;
  /** Stops the sandbox and deletes the profile. */
  destroy(browserId: string): Promise<void>;
  dial(browserId: string, channel: Channel): Promise<Duplex>;
  logs(browserId: string, lines: number): Promise<string[]>;
  /** The host's pid for each pid inside the sandbox, where the runtime can tell. */
  hostPids(browserId: string): Promise<Map<number, number>>;
  /** Closes this hub's sockets and timers. Sandboxes keep running. */
  close(): Promise<void>;
}

/**
 * Hands a runtime's caller each connection that a sandbox opens towards the egress proxy.
 * `generation` is given where an older sandbox, on a node out of reach, might still call.
 */
export type EgressHandler = (browserId: string, connection: Duplex, generation?: number) => void;
