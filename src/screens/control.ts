import { type Caller, requirePerson } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import { repeat } from '../base/repeat.ts';
import type { Browsers } from '../browsers/browser.ts';
import type { Settings } from '../config/settings.ts';
import type { EntryDetails } from '../journal/entry-details.ts';
import type { Journal } from '../journal/journal.ts';
import {
  type Activity,
  beginTakeover,
  chromiumClosed,
  endTakeover,
  personStepped,
} from '../protocol/commands/takeover.ts';
import { browserIdOf, type Directory, requireHeaded } from './directory.ts';
import { type Control, type ControlEvent, isHolder, type Lease, leaseTickMs } from './lease.ts';
import type { Ending, LeaseStore, StoredLease } from './lease-store.ts';
import type { Observations } from './observations.ts';
import { describeActivity, describeEnd, describeStep } from './takeover-summary.ts';

interface ControlDeps {
  settings: Settings;
  logger: Logger;
  journal: Journal;
  browsers: Browsers;
  directory: Directory;
  leases: LeaseStore;
  observations: Observations;
  /** Whether a handoff that was asked for as private waits on the screen. */
  mustBePrivate(screenId: string): Promise<boolean>;
  /** Keeps the handoffs that wait on the screen from expiring while a person is answering them. */
  extendHandoffs(screenId: string): Promise<void>;
  /** Waits for keys that the driver has typed and the screen has yet to get. */
  finishInput(screenId: string): Promise<void>;
}

export interface ControlService extends Control {
  end(lease: Lease, ending: Ending, by?: Caller): Promise<void>;
  close(): Promise<void>;
}

const WORKER_WAIT_MS = 10_000;

function heldByAnother(lease: Lease): WheelhouseError {
  const { name } = lease.holder.account;
  return new WheelhouseError('failed_precondition', `${name} has the wheel.`, {
    next: "Wait for the hand-back. The browser's owner or an admin can take it by force.",
    details: { controller: name },
  });
}

const concurrentChange = () =>
  new WheelhouseError('failed_precondition', 'The wheel is changing hands just now.', { next: 'Try again.' });

export function createControl(deps: ControlDeps): ControlService {
  const {
    settings,
    logger,
    journal,
    browsers,
    directory,
    leases,
    observations,
    mustBePrivate,
    extendHandoffs,
    finishInput,
  } = deps;
  const listeners = new Set<Parameters<Control['onChange']>[0]>();
  const workerOptions = () => ({ wake: false, deadline: Date.now() + WORKER_WAIT_MS });

  async function emit(event: ControlEvent): Promise<void> {
    const outcomes = await Promise.allSettled([...listeners].map(async (listener) => listener(event)));
    for (const outcome of outcomes) {
      if (outcome.status === 'rejected') logger.error({ err: outcome.reason }, 'A listener to control failed');
    }
  }

  async function record(
    lease: Lease,
    change: string,
    summary: string,
    details: EntryDetails<'screen'>,
    by: Lease['holder'] | undefined,
  ) {
    const { screenId, epoch, holder } = lease;
    const facts = { controller: holder.account.name, private: lease.private };
    await journal.record({
      kind: 'screen',
      action: `control.${change}`,
      summary,
      caller: by,
      browserId: browserIdOf(screenId),
      details: { screen: screenId, epoch, ...facts, ...details },
    });
    await observations.add(screenId, 'control', { change, ...facts });
  }

  async function syncWorker({ screenId, epoch, private: inPrivate }: Lease): Promise<void> {
    const browserId = browserIdOf(screenId);
    if (browserId) await browsers.send(browserId, beginTakeover, { epoch, private: inPrivate }, workerOptions());
  }

  /** Whether the worker that knows of the takeover still runs. An outside desktop has none to lose. */
  async function isAlive({ screenId, generation }: StoredLease): Promise<boolean> {
    const browserId = browserIdOf(screenId);
    if (!browserId) return true;
    const browser = await browsers.get(browserId);
    return browser?.state === 'running' && browser.generation === generation;
  }

  async function collectActivity(lease: StoredLease): Promise<Activity | undefined> {
    const browserId = browserIdOf(lease.screenId);
    if (!browserId || !(await isAlive(lease))) return undefined;
    return (await browsers.send(browserId, endTakeover, {}, workerOptions())) ?? undefined;
  }

  /** If a running browser does not answer, this throws and is tried again later: it may hold a password yet to be masked. */
  async function finish(lease: StoredLease, { why, note }: Ending, by?: Caller): Promise<void> {
    const activity = await collectActivity(lease);
    if (!(await leases.free(lease))) return;
    const summary = describeActivity(activity);
    // `account` is the name that readers of the journal know it by.
    await record(lease, 'ended', describeEnd(lease.holder.account.name, why), { why, note, account: summary }, by);
    await emit({ type: 'ended', lease, why, note, activity, summary });
  }

  async function end(lease: Lease, ending: Ending, by?: Caller): Promise<void> {
    const closing = await leases.beginEnding(lease, ending);
    if (closing) await finish(closing, ending, by);
  }

  async function checkLease(lease: StoredLease): Promise<void> {
    const expired = lease.expiresAt <= Date.now();
    if (lease.ending) return expired ? finish(lease, lease.ending) : undefined;
    if (!(await isAlive(lease))) return end(lease, { why: 'browser_stopped' });
    if (expired) return end(lease, { why: 'lapsed' });
    await extendHandoffs(lease.screenId);
  }

  async function keepAwake(): Promise<StoredLease[]> {
    const all = await leases.list();
    for (const { screenId, ending } of all) if (browserIdOf(screenId) && !ending) browsers.touch(screenId);
    return all;
  }

  // At once, because a hub looks for idle browsers as it starts.
  keepAwake().catch((error: unknown) => logger.warn({ err: error }, 'Could not read the control leases'));
  const stopCheckingLeases = repeat(
    leaseTickMs(settings.limits.control_lapse),
    logger,
    'check control leases',
    async () => {
      await Promise.all((await keepAwake()).map(checkLease));
    },
  );

  const unsubscribe = leases.onReplicaWrite((screenId) => {
    leases
      .current(screenId)
      .then((lease) => (lease && !lease.ending ? emit({ type: 'taken', lease }) : undefined))
      .catch((error: unknown) => logger.warn({ err: error }, "Could not read another replica's control lease"));
  });

  browsers.onRemove(async (browserId) => {
    const lease = await leases.current(browserId);
    if (lease) await end(lease, { why: 'browser_stopped' });
    await leases.forget(browserId);
  });

  browsers.onEvent(personStepped, async (step, { browserId, key }) => {
    await journal.record({
      kind: 'screen',
      action: `person.${step.kind}`,
      summary: describeStep(step),
      caller: await leases.lastHolder(browserId),
      browserId,
      eventKey: key,
    });
  });

  browsers.onEvent(chromiumClosed, async (_, { browserId, key }) => {
    const summary = 'Chromium was closed, and is being opened again';
    await journal.record({ kind: 'browser', action: 'browser.reopened', summary, browserId, eventKey: key });
  });

  return {
    current: leases.current,
    end,
    close() {
      unsubscribe();
      return stopCheckingLeases();
    },

    async take(caller, screenId, options) {
      requirePerson(caller, 'Taking control');
      const screen = await directory.find(caller, screenId, 'control');
      requireHeaded(screen);
      const woken = screen.kind === 'browser' ? await browsers.wake(screen.id, caller) : undefined;

      const found = await leases.current(screen.id);
      const mine = found && isHolder(found, caller) ? found : undefined;
      if (found && !mine) {
        if (!options.force) throw heldByAnother(found);
        await directory.find(caller, screen.id, 'own');
        await end(found, { why: 'taken_over' }, caller);
      }
      const inPrivate = (await mustBePrivate(screen.id)) || (options.private ?? mine?.private ?? false);
      if (mine) await finishInput(screen.id);
      // Pages cover what was typed in private before anyone else may look.
      if (mine?.private && !inPrivate) await syncWorker({ ...mine, private: false });
      const claimed = await (mine
        ? leases.setPrivate(mine, inPrivate)
        : leases.claim(screen.id, caller, inPrivate, woken?.generation));
      if (!claimed) throw concurrentChange();

      await extendHandoffs(screen.id);
      // Agents are stopped, and the browser has paused its logs, before the first key can pass.
      await emit({ type: 'taken', lease: claimed });
      try {
        await syncWorker(claimed);
      } catch (error) {
        await (mine ? leases.setPrivate(mine, mine.private) : end(claimed, { why: 'browser_stopped' }));
        throw error;
      }
      const lease = await leases.giveToViewer(claimed, options.viewer ?? mine?.viewerId);
      if (!lease) throw concurrentChange();
      const summary = `${caller.account.name} ${mine ? 'still has' : 'took'} the wheel${inPrivate ? ', in private' : ''}`;
      await record(lease, mine ? 'changed' : 'taken', summary, {}, caller);
      return lease;
    },

    async makePrivate(screenId) {
      const held = await leases.current(screenId);
      const lease = held && !held.private && !held.ending ? await leases.setPrivate(held, true) : undefined;
      if (!lease) return;
      await emit({ type: 'taken', lease });
      await syncWorker(lease);
      await record(lease, 'changed', `${lease.holder.account.name} still has the wheel, in private`, {}, undefined);
    },

    async handBack(caller, screenId, { note }) {
      requirePerson(caller, 'Handing back');
      const screen = await directory.find(caller, screenId, 'watch');
      const lease = await leases.current(screen.id);
      if (!lease) {
        throw new WheelhouseError('failed_precondition', 'Nobody has the wheel: it was handed back, or has lapsed.', {
          next: 'To leave a note, take control and hand back again.',
        });
      }
      if (!isHolder(lease, caller)) throw heldByAnother(lease);
      await finishInput(screen.id);
      await end(lease, { why: 'handed_back', note: note || undefined }, caller);
    },

    onChange(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
