import { join } from 'node:path';
import type { Command } from 'commander';
import { addCommand, type CommonOptions } from './command.ts';

const DEFAULT_FILE = '/etc/wheelhouse/ops-agent.yaml';

export function addOpsAgent(program: Command): void {
  addCommand(program, {
    usage: 'ops-agent',
    description: 'run the privileged process that changes services and signals processes for the hub',
    example: `ops-agent --config ${DEFAULT_FILE}`,
  })
    .addHelpText('after', `\nIt reads the keys tools and ops_agent. With neither option, its file is ${DEFAULT_FILE}.`)
    .action(async ({ config, dataDir }: CommonOptions) => {
      const [{ createLogger }, { readAgentSettings }, { startOpsAgent }] = await Promise.all([
        import('../base/logger.ts'),
        import('../ops/agent/agent-settings.ts'),
        import('../ops/agent/agent.ts'),
      ]);
      const logger = createLogger('info');
      const settings = readAgentSettings(config ?? (dataDir ? join(dataDir, 'wheelhouse.yaml') : DEFAULT_FILE), logger);
      const stopped = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
      const agent = await startOpsAgent(settings, logger);
      await stopped;
      await agent.close();
    });
}
