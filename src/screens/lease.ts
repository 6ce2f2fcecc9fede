import type { Caller } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import type { Activity } from '../protocol/commands/takeover.ts';

/** One person's hold on one screen. A browser's screen has the browser's id. */
export interface Lease {
  screenId: string;
  /** Rises with each takeover of the screen. */
  epoch: number;
  holder: Pick<Caller, 'kind' | 'account' | 'credential'>;
  /** The one viewer whose input passes. There is none before the holder names one, nor while control ends. */
  viewerId: string | undefined;
  private: boolean;
  takenAt: number;
  expiresAt: number;
}

export type EndReason = 'handed_back' | 'lapsed' | 'taken_over' | 'access_ended' | 'browser_stopped';

export type ControlEvent =
  /** Comes again, with the same epoch, when the holder changes the viewer or the privacy. */
  | { type: 'taken'; lease: Lease }
  | {
      type: 'ended';
      lease: Lease;
      why: EndReason;
      note: string | undefined;
      /** Absent for an outside desktop, and when the browser could not say. */
      activity: Activity | undefined;
      /** What the person did, a sentence a line, for the agent. Its names come from pages, and are untrusted. */
      summary: string;
    };

export interface TakeOptions {
  private?: boolean;
  viewer?: string;
  force?: boolean;
}

export interface Control {
  /** Read from the store, so it is true of every replica. */
  current(screenId: string): Promise<Lease | undefined>;
  /** For a person who may control the screen. Wakes a sleeping browser, and refuses a headless one. */
  take(caller: Caller, screenId: string, options: TakeOptions): Promise<Lease>;
  /** Makes a takeover that is under way private. */
  makePrivate(screenId: string): Promise<void>;
  handBack(caller: Caller, screenId: string, options: { note?: string }): Promise<void>;
  /**
   * Changes made by this process wait for the listener. Another replica's takeovers are reported best effort, and do
   * not wait. Returns the function that unsubscribes.
   */
  onChange(listener: (event: ControlEvent) => void | Promise<void>): () => void;
}

/** Often enough to renew a lease, and to see it lapse, in good time. */
export const leaseTickMs = (lapseMs: number) => Math.max(50, Math.min(1000, lapseMs / 8));

export function isHolder(lease: Lease, caller: Caller): boolean {
  return caller.kind === 'person' && caller.account.id === lease.holder.account.id;
}

/** A private takeover is hidden from all but its holder, even from the holder's own agents. */
export function isHiddenFrom(lease: Lease | undefined, caller: Caller): boolean {
  return lease?.private === true && !isHolder(lease, caller);
}

export function humanInControl(lease: Lease): WheelhouseError {
  const { name } = lease.holder.account;
  return new WheelhouseError(
    'human_in_control',
    `${name} has the wheel${lease.private ? ' in private, so nothing can be read or done' : ', so only reading works'}.`,
    {
      next: 'Wait for the hand-back (with ask_human, action "wait", if you asked for it), then look at the page again.',
      details: { controller: name, private: lease.private, since: lease.takenAt },
    },
  );
}
