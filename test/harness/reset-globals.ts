import { afterAll, vi } from 'vitest';

// Test files share a process, and so must leave it as they found it.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});
