import { once } from 'node:events';
import { connect, type LookupFunction, type Socket } from 'node:net';
import { systemCodeOf } from '../../base/errors.ts';
import { errorWithCode, type Target } from '../../protocol/tunnel.ts';

const IPV4 = { address: '127.0.0.1', family: 4 };
const IPV6 = { address: '::1', family: 6 };

/** Connects to a port of this machine's loopback, by either IP version. A port that was not named is refused, whoever asks. */
export async function connectToApp(named: readonly number[], { port, family }: Target): Promise<Socket> {
  if (!named.includes(port)) throw errorWithCode('EACCES');
  // No name is looked up, so nothing in a hosts file or in DNS can lead elsewhere.
  const lookup: LookupFunction = (_name, _options, answer) =>
    process.nextTick(answer, null, family === 6 ? [IPV6, IPV4] : [IPV4, IPV6]);
  const socket = connect({ host: 'localhost', port, lookup, autoSelectFamily: true, noDelay: true });
  try {
    await once(
      socket.on('error', () => {}),
      'connect',
    );
    return socket;
  } catch (error) {
    // The other address may fail in another way: on a machine with no IPv6, or on Windows, which is slow to refuse.
    const codes = (error instanceof AggregateError ? error.errors : [error]).map(systemCodeOf);
    throw codes.includes('ECONNREFUSED') ? errorWithCode('ECONNREFUSED') : error;
  }
}
