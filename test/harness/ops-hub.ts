import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '../../src/base/logger.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { startOpsAgent } from '../../src/ops/agent/agent.ts';
import { startHub } from './hub.ts';

/** A hub and an ops agent in this process, with an MCP client for each role. `agentTools` is the agent's own copy. */
export async function startOpsHub({ tools, agentTools = tools, settings = {} }) {
  const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  const ops_agent = { socket: join(folder, 'agent.sock') };
  const startAgent = () =>
    startOpsAgent(settingsSchema.parse({ tools: agentTools, ops_agent }), createLogger('silent'));
  let opsAgent = await startAgent();
  const hub = await startHub({ settings: { ...settings, tools, ops_agent } });

  async function connectAs(name, role) {
    await hub.addUser(name, role);
    return hub.connect({ tools: 'ops', token: await hub.tokenFor(name, { toolsets: ['ops'] }) });
  }

  return {
    hub,
    socket: ops_agent.socket,
    connectAs,
    admin: await hub.connect({ tools: 'ops' }),
    operator: await connectAs('operator', 'operator'),
    viewer: await connectAs('viewer', 'viewer'),

    async withoutAgent(work) {
      await opsAgent.close();
      try {
        await work();
      } finally {
        opsAgent = await startAgent();
      }
    },

    async close() {
      await hub.close();
      await opsAgent.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
