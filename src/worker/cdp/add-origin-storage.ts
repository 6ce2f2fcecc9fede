import type { BrowserContext } from 'playwright-core';

type State = Exclude<Parameters<BrowserContext['setStorageState']>[0], string>;

interface ServerContext {
  setStorageState(progress: unknown, state: unknown, mode: string): Promise<void>;
  visitedOrigins(): Set<string>;
}

interface Internals {
  _connection: { toImpl(context: BrowserContext): ServerContext };
}

const serverOf = (context: BrowserContext) => (context as unknown as Internals)._connection.toImpl(context);

/** Playwright exports and clears the storage of only those origins that it has seen. This adds to them. */
export function addVisitedOrigins(context: BrowserContext, origins: string[]): void {
  for (const origin of origins) serverOf(context).visitedOrigins().add(origin);
}

/**
 * Writes localStorage and IndexedDB for these origins, and touches nothing else. Only Playwright can read its own
 * IndexedDB format, but its public call first clears every cookie and origin. So that call is made in the mode that
 * Playwright keeps for new contexts, which clears nothing. One call at a time for each context.
 */
export async function addOriginStorage(context: BrowserContext, origins: State['origins']): Promise<void> {
  const server = serverOf(context);
  const { setStorageState } = server;
  // It would load each origin that it knows of, and afterwards know only the new ones.
  const known = [...server.visitedOrigins()];
  server.visitedOrigins().clear();
  server.setStorageState = (progress, state) => setStorageState.call(server, progress, state, 'initial');
  try {
    await context.setStorageState({ cookies: [], origins });
  } finally {
    server.setStorageState = setStorageState;
    addVisitedOrigins(context, known);
  }
}
