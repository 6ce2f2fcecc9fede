// What a command, an agent and a page are told about an exposed port.
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import { hostAndPort } from '../../protocol/address-rule.ts';
import { MAX_STREAMS } from '../../protocol/tunnel.ts';
import type { Destination } from '../rules.ts';

interface Holder {
  port: number;
  machine: string;
  credential_name: string;
}

export const portTaken = ({ port, machine, credential_name }: Holder, mayReplace: boolean) =>
  new WheelhouseError(
    'failed_precondition',
    `Port ${port} is already exposed from ${machine}, by ${JSON.stringify(credential_name)}.`,
    {
      next: mayReplace
        ? 'Stop that command, or take the port from it with --replace.'
        : 'Stop that command. It serves all of your browsers, so a token for one browser cannot replace it.',
    },
  );

export const tooManyPorts = (most: number) =>
  new WheelhouseError('resource_exhausted', `An account may expose ${most} ports at once.`, {
    next: 'See them with `wheelhouse expose --list`, and stop some.',
  });

function blocked({ host, port }: Destination, reason: string, next: string): WheelhouseError {
  const details = { host, port, cause: 'exposed' };
  return new WheelhouseError('egress_blocked', `${hostAndPort(host, port)} ${reason}.`, { next, details });
}

export const commandEnded = (to: Destination, { machine }: Holder) =>
  blocked(
    to,
    `was exposed from ${machine}, and that command has ended`,
    `Run \`wheelhouse expose ${to.port}\` on ${machine} again. To mean the hub's machine instead, run \`wheelhouse expose --release ${to.port}\`.`,
  );

export const commandAway = (to: Destination, { machine }: Holder) =>
  blocked(
    to,
    `is exposed from ${machine}, which has lost its connection to the hub`,
    `Check that ${machine} is awake and online, and that \`wheelhouse expose ${to.port}\` still runs there.`,
  );

export const released = (to: Destination) => blocked(to, 'is no longer exposed', 'Load the page again.');

export const sharedBrowser = (to: Destination) =>
  blocked(
    to,
    "is exposed only to its account's own use, and another account may control this browser",
    'An exposed port is closed to a browser that is shared for control. Use another browser, or have its owner share it only to watch.',
  );

export const foreignPage = (to: Destination) =>
  blocked(
    to,
    'is an exposed port, and the request did not come from a page on localhost',
    'Only pages on localhost may fetch from an exposed port, or frame it. Open its address in a tab.',
  );

export const replicaAway = ({ machine }: Holder, address: string) =>
  new WheelhouseError('unavailable', `${machine} is connected to a replica of the hub that this one cannot reach.`, {
    next: `Ask an admin to let replicas connect to each other, here at ${address}. The setting replica_port fixes the port.`,
  });

/** For a connection to the app that could not be made. */
export function appUnreachable({ host, port }: Destination, { machine }: Holder, error: unknown): WheelhouseError {
  if (error instanceof WheelhouseError) return error;
  const code = systemCodeOf(error) ?? '';
  const failure = (why: string, next: string) =>
    new WheelhouseError('unavailable', `${hostAndPort(host, port)} is exposed from ${machine}, but ${why}.`, { next });
  if (code === 'ECONNREFUSED') {
    return failure('nothing listens on that port there', `Start the app on ${machine}, and try again.`);
  }
  if (code === 'EMFILE') {
    return failure(`its ${MAX_STREAMS} connections are all in use`, 'Close some tabs or browsers that use it.');
  }
  if (code === 'ECONNRESET') return failure('the app closed the connection', `Check the app on ${machine}.`);
  if (code.startsWith('ERR_SSL')) return failure('the app does not speak HTTPS on that port', 'Try http:// instead.');
  return failure(`the connection to the app failed (${code || 'no answer'})`, `Check the app on ${machine}.`);
}
