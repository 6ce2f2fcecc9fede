import { type Command, InvalidArgumentError } from 'commander';
import { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { addCommand, print } from './command.ts';
import type { HubOptions } from './hub-client.ts';

interface VncOptions extends HubOptions {
  control?: boolean;
  private?: boolean;
  port: number;
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Use a port number, such as 5901.');
}

async function vnc(type: string, options: VncOptions): Promise<void> {
  const [{ hubClient }, api, { startBrowser }, { openNativePort }, { createWebSocketStream, WebSocket }] =
    await Promise.all([
      import('./hub-client.ts'),
      import('../protocol/api/screens.ts'),
      import('../protocol/api/browsers.ts'),
      import('../screens/native-port.ts'),
      import('ws'),
    ]);
  const hub = hubClient(options);
  const drives = options.control || options.private;
  let status = await hub.call(api.getScreenStatus, { params: { type } });
  const params = { type: status.id };
  if (!status.accessible && status.kind === 'browser') {
    await hub.call(startBrowser, { params: { id: status.id } });
    status = await hub.call(api.getScreenStatus, { params });
  }
  if (!status.accessible) throw new WheelhouseError('unavailable', status.message);
  if (drives && !status.can_control) {
    throw new WheelhouseError('permission_denied', `This account may only watch "${status.name}".`, {
      next: 'Leave out --control and --private.',
    });
  }

  const viewer = newId('vnc');
  const native = await openNativePort(options.port, async () => {
    if (drives) await hub.call(api.takeControl, { params, body: { viewer, private: options.private } });
    const address = `${hub.url.replace('http', 'ws')}/api/vnc-proxy/${status.id}/websockify?viewer=${viewer}`;
    return createWebSocketStream(new WebSocket(address, { headers: hub.headers }));
  });
  const { port, password } = native;
  print(options, { host: '127.0.0.1', port, password, control: Boolean(drives) }, [
    `Address:   127.0.0.1:${port}  (vncviewer 127.0.0.1::${port})`,
    `Password:  ${password}  (works once)`,
    drives
      ? 'Connecting takes the wheel, and closing the viewer hands it back.'
      : 'Watch-only: --control lets you drive.',
  ]);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, native.close);
  await native.finished;
  if (drives && (await hub.call(api.getScreenStatus, { params })).controller?.viewer === viewer) {
    await hub.call(api.handBack, { params, body: {} });
  }
}

export function addVnc(program: Command): void {
  addCommand(program, {
    usage: 'vnc <browser>',
    description:
      "open a browser's screen, or a desktop, to a native VNC viewer: a loopback port with a one-time password",
    example: 'vnc default --control',
    json: true,
  })
    .option('--control', 'take the wheel while the viewer is connected')
    .option('--private', 'take the wheel, and hide the screen from agents and other viewers')
    .option('--port <port>', 'the port to listen on; 0 takes any that is free', parsePort, 0)
    .option('--user <name>', 'act as this account (default: owner)')
    .action(vnc);
}
