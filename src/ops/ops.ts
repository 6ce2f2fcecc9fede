import type { OpsSettings } from '../config/sections/ops.ts';
import { type AgentLink, createAgentLink } from './agent-link.ts';
import { type Machine, openMachine } from './machine.ts';

/** The hub's side: it reads the machine by itself, and asks the agent for every change. */
export interface Ops {
  machine: Machine;
  agent: AgentLink;
}

export function createOps({ tools, ops_agent }: OpsSettings): Ops {
  return { machine: openMachine(tools), agent: createAgentLink(ops_agent.socket) };
}
