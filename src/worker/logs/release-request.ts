import type { Request } from 'playwright-core';

interface Internals {
  _guid: string;
  _connection: {
    toImpl(connection: unknown): { _dispatcherByGuid: Map<string, { _dispose(reason: 'gc'): void }> };
  };
}

/**
 * Playwright holds a page's last 10,000 requests, some 160 MB, and offers no way to let one go. This does early what
 * its own collector does then. The fault suite's memory test fails if a new Playwright no longer works this way.
 */
export function releaseRequest(request: Request): void {
  const { _guid: guid, _connection: connection } = request as unknown as Internals;
  connection.toImpl(connection)._dispatcherByGuid.get(guid)?._dispose('gc');
}
