// A rolling upgrade can put hubs of two worker link versions on one store. They must not restart each other's browsers:
//
// 1. Each hub labels itself in the store with its version.
// 2. A worker of another version is left alone while a hub of that version lives.
// 3. But a call to the newer hub restarts an older worker, with its profile. Versions only rise, so that happens once.
// 4. A call to the older hub for a newer worker is refused, with nothing done.
// 5. Once a version's last hub is gone, its workers are restarted. That also ends a rollback.
import { WheelhouseError } from '../base/errors.ts';
import { LINK_VERSION } from '../protocol/worker-link.ts';

export const versionLabel = (version: number) => `worker link ${version}`;

export class OtherLinkVersion extends WheelhouseError {
  readonly version: number;

  constructor(version: number) {
    super('unavailable', "The browser's worker is from another release than this hub, and nothing was done.", {
      next: 'During an upgrade, repeat the call in a few seconds. Otherwise give hubs and browsers the same image.',
    });
    this.version = version;
  }

  get isOlder(): boolean {
    return this.version < LINK_VERSION;
  }
}
