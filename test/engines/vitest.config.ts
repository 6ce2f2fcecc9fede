import { defineConfig } from 'vitest/config';
import contract from '../runtimes/vitest.config.ts';

// `npm run test:engines`: the runtime contract on Podman and on rootless engines.
export default defineConfig({ test: { ...contract.test, include: ['test/engines/*.test.ts'], pool: 'forks' } });
