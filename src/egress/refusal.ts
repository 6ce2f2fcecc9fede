import { WheelhouseError } from '../base/errors.ts';
import { hostAndPort } from '../protocol/address-rule.ts';
import type { Cause, Destination } from './rules.ts';

const REASONS: Record<Cause, string> = {
  own: 'belongs to Wheelhouse itself',
  denied: 'is closed by `egress.deny`',
  unlisted: 'is not in `egress.allow`, and `egress.public` is off',
  loopback: 'is on the machine that runs the hub, which may not be yours, and is not allowed',
  machine: 'is an address of the machine that runs the hub, and is not allowed',
  private: "is a private address on the hub's network, and is not allowed",
  metadata: 'is a link-local or cloud metadata address, and is not allowed',
};

function nextStep(cause: Cause, where: string, port: number): string {
  if (cause === 'own') return 'No setting lets a browser reach the hub, its workers or its desktops.';
  if (cause === 'denied') return 'Ask an admin to take it out of `egress.deny`.';
  if (cause === 'metadata') return 'An admin can allow it only by its IP address, in `egress.allow`.';
  const how = `An admin can allow it with \`wheelhouse serve --allow ${where}\`, or in \`egress.allow\`.`;
  if (cause !== 'loopback') return how;
  return `Here localhost is the hub's machine. ${how} For an app on another machine, run \`wheelhouse expose ${port}\` there.`;
}

export function refusal(destination: Destination, cause: Cause): WheelhouseError {
  const where = hostAndPort(destination.host, destination.port);
  return new WheelhouseError('egress_blocked', `${where} ${REASONS[cause]}.`, {
    next: nextStep(cause, where, destination.port),
    details: { host: destination.host, port: destination.port, cause },
  });
}

const FAILURES: Record<string, string> = {
  ECONNREFUSED: 'nothing listens there',
  ENOTFOUND: 'the name is unknown',
  EAI_AGAIN: 'the name could not be looked up',
  ETIMEDOUT: 'it did not answer in time',
  ECONNRESET: 'it closed the connection',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
};

/** `what` is a site or a proxy. Only the system's code is passed on: a library's error may hold credentials. */
export function unreachable(what: string, code: string | undefined): WheelhouseError {
  const why = code === undefined ? 'the connection failed' : (FAILURES[code] ?? code);
  return new WheelhouseError('unavailable', `${what} could not be reached: ${why}.`, {
    next: 'Check the address, and that its server is running.',
  });
}
