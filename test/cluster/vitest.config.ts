import { defineConfig } from 'vitest/config';
import contract from '../kubernetes/vitest.config.ts';

// `npm run test:cluster`: the contract, and the hub installed by Helm, on two nodes.
export default defineConfig({
  test: {
    ...contract.test,
    include: [process.env.MEASURE ? 'test/cluster/costs.ts' : 'test/{kubernetes,cluster}/*.test.ts'],
    globalSetup: ['test/harness/build-first.ts', 'test/cluster/two-nodes.ts'],
    testTimeout: 300_000,
  },
});
