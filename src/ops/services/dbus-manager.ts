import { basename } from 'node:path';
import type { DBusError, Message, MessageBus } from 'dbus-native';
import { z } from 'zod';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { untilAborted, within } from '../../base/waiting.ts';
import type { ServiceSettings } from '../../config/sections/ops.ts';
import { type ServiceManager, systemdRefusal, toUnit } from './service-manager.ts';

const SYSTEMD = 'org.freedesktop.systemd1';
const MANAGER = { destination: SYSTEMD, path: '/org/freedesktop/systemd1', interface: `${SYSTEMD}.Manager` };
const JOB_METHODS = { start: 'StartUnit', stop: 'StopUnit', restart: 'RestartUnit', reload: 'ReloadUnit' };
const CONNECT_TIMEOUT_MS = 5000;

const rowsSchema = z.array(z.tuple([z.string()], z.unknown()));

export type BusConnection = ServiceManager & { close(): void };

function busAddress(manager: ServiceSettings['manager']): string {
  const { env } = process;
  if (manager === 'system') return env.DBUS_SYSTEM_BUS_ADDRESS || 'unix:path=/run/dbus/system_bus_socket';
  return env.DBUS_SESSION_BUS_ADDRESS || `unix:path=${env.XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`}/bus`;
}

/** Undefined when no systemd answers on the bus. Nothing has been asked of it by then, so another way may be tried. */
export async function connectToSystemd(manager: ServiceSettings['manager']): Promise<BusConnection | undefined> {
  const { default: dbus } = await import('dbus-native');
  let bus: MessageBus | undefined;
  try {
    bus = dbus.createClient({
      busAddress: busAddress(manager),
      authMethods: ['EXTERNAL'],
      plainValues: true,
      returnBigInt: true,
      // The library's own greeting throws outside any promise when it fails.
      direct: true,
    });
    const { connection } = bus;
    const lost = new Promise<never>((_, reject) => {
      connection.on('error', reject).on('close', () => reject(new Error('The bus closed the connection.')));
    });
    const greeted = Promise.all([
      bus.invokeDbus({ member: 'Hello' }),
      bus.invokeDbus({ member: 'GetNameOwner', signature: 's', body: [SYSTEMD] }),
    ]);
    const [, systemdName] = await within(
      Promise.race([greeted, lost]),
      CONNECT_TIMEOUT_MS,
      () => new Error('The bus is silent.'),
    );
    return overBus(bus, systemdName, lost);
  } catch {
    bus?.connection.stream.destroy();
    return undefined;
  }
}

/** True for an error reply from systemd. NoReply comes from the bus, and means that systemd did not answer. */
function isRefusal(error: unknown): boolean {
  const { reply, dbusName } = error as DBusError;
  return reply !== undefined && dbusName !== 'org.freedesktop.DBus.Error.NoReply';
}

/** `systemdName` is its unique name on the bus, which the bus puts on each message from it. */
function overBus(bus: MessageBus, systemdName: unknown, lost: Promise<never>): BusConnection {
  const call = (member: string, signature = '', ...body: unknown[]) =>
    bus.invoke<unknown>({ ...MANAGER, member, ...(signature && { signature, body }) });

  /** `changing` names the unit if the work changes one. A lost connection is then `outcome_unknown`. */
  async function guarded<T>(signal: AbortSignal, work: () => Promise<T>, changing?: string): Promise<T> {
    signal.throwIfAborted();
    try {
      return await untilAborted(Promise.race([work(), lost]), signal);
    } catch (cause) {
      if (cause instanceof WheelhouseError) throw cause;
      if (changing && isRefusal(cause)) throw systemdRefusal(messageOf(cause), changing);
      throw new WheelhouseError(changing ? 'outcome_unknown' : 'unavailable', `D-Bus failed: ${messageOf(cause)}`, {
        next: "Read the unit's status again.",
        cause,
      });
    }
  }

  async function showOne(unit: string) {
    const path = z.string().parse(await call('LoadUnit', 's', unit));
    const properties = { destination: SYSTEMD, path, interface: 'org.freedesktop.DBus.Properties' };
    return toUnit(await bus.invoke({ ...properties, member: 'GetAll', signature: 's', body: [''] }));
  }

  /** A job that fails is no error of the call that queued it: only the JobRemoved signal tells. */
  async function runJob(unit: string, method: string): Promise<boolean> {
    // A quick job ends before the reply that names it arrives.
    const ended = new Map<unknown, unknown>();
    let onEnded = () => {};
    bus.connection.on('message', ({ sender, member, body = [] }: Message) => {
      // Any client may address a signal to this one, whatever the match rule says.
      if (member !== 'JobRemoved' || sender !== systemdName) return;
      ended.set(body[1], body[3]);
      onEnded();
    });
    const rule = `type='signal',sender='${SYSTEMD}',member='JobRemoved'`;
    await bus.invokeDbus({ member: 'AddMatch', signature: 's', body: [rule] });
    await call('Subscribe');
    const job = await call(method, 'ss', unit, 'replace');
    while (!ended.has(job)) {
      await new Promise<void>((resolve) => {
        onEnded = resolve;
      });
    }
    // A job is skipped when there is nothing to do, which systemctl also counts as success.
    return ended.get(job) === 'done' || ended.get(job) === 'skipped';
  }

  return {
    names: (patterns, signal) =>
      guarded(signal, async () => {
        const lists = ['ListUnitsByPatterns', 'ListUnitFilesByPatterns'].map((list) =>
          call(list, 'asas', [], patterns),
        );
        return (await Promise.all(lists)).flatMap((rows) => rowsSchema.parse(rows).map(([name]) => basename(name)));
      }),
    show: (units, signal) =>
      guarded(signal, async () => {
        // One at a time: the system bus allows a client only 128 calls in flight.
        const shown = [];
        for (const unit of units) shown.push(await showOne(unit));
        return shown;
      }),
    runJob: (unit, action, signal) => guarded(signal, () => runJob(unit, JOB_METHODS[action]), unit),
    setEnabled: (unit, enabled, signal) =>
      guarded(
        signal,
        async () => {
          if (enabled) await call('EnableUnitFiles', 'asbb', [unit], false, false);
          else await call('DisableUnitFiles', 'asb', [unit], false);
          await call('Reload');
        },
        unit,
      ),
    close: () => bus.connection.stream.destroy(),
  };
}
