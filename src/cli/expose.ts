import { type Command, InvalidArgumentError } from 'commander';
import { WheelhouseError } from '../base/errors.ts';
import { addCommand, type CommonOptions, print, table } from './command.ts';
import type { Progress } from './expose/keep-exposed.ts';

interface ExposeOptions extends CommonOptions {
  replace?: boolean;
  release?: boolean;
  list?: boolean;
  user?: string;
}

const loadApi = () => import('../protocol/api/expose.ts');

/** It starts no hub: one on this machine is seldom what was meant, and one that was stopped should stay so. */
const locateHub = async (options: ExposeOptions) =>
  (await import('./find-hub.ts')).hubLocator(options, { mayStart: false });

async function clientFor(options: ExposeOptions) {
  const [{ clientAt }, findHub] = await Promise.all([import('./hub-client.ts'), locateHub(options)]);
  return clientAt(await findHub());
}

function addPort(text: string, earlier: number[] = []): number[] {
  if (/^[1-9]\d{0,4}$/.test(text) && Number(text) <= 65_535) return [...new Set([...earlier, Number(text)])];
  throw new InvalidArgumentError('Give each port as a number from 1 to 65535, such as: wheelhouse expose 3000 8080');
}

function describe(progress: Progress, ports: number[]): string {
  switch (progress.event) {
    case 'exposed': {
      const { account, browser, hub } = progress;
      const who = browser ? `The browser "${browser}" of ${account}` : `The browsers of ${account}`;
      const addresses = ports.map((port) => `localhost:${port}`).join(', ');
      return `${who} at ${hub} can now open ${addresses} on this machine. Press Ctrl-C to stop.`;
    }
    case 'used':
      return `The browser "${progress.browser}" has connected to localhost:${progress.port}.`;
    case 'disconnected':
      return `${progress.reason} Connecting again...`;
    case 'refused':
      return `Refused the hub's request for port ${progress.port}, which you did not name.`;
  }
}

async function list(options: ExposeOptions): Promise<void> {
  const { items } = await (await clientFor(options)).call((await loadApi()).listExposedPorts);
  const rows = items.map((item) => [
    String(item.port),
    item.machine,
    item.state,
    item.credential_name,
    item.browser_id ?? 'all',
  ]);
  const header = ['PORT', 'MACHINE', 'STATE', 'TOKEN', 'BROWSERS'];
  print(options, items, rows.length > 0 ? table(header, rows) : ['No port is exposed.']);
}

async function release(ports: number[], options: ExposeOptions): Promise<void> {
  const [hub, { releaseExposedPort }] = await Promise.all([clientFor(options), loadApi()]);
  for (const port of ports) {
    await hub.call(releaseExposedPort, { params: { port: String(port) } });
    print(options, { event: 'released', port }, [`localhost:${port} means the hub's machine again.`]);
  }
}

async function serve(ports: number[], options: ExposeOptions): Promise<void> {
  const [{ keepExposed }, { connectToApp }, findHub] = await Promise.all([
    import('./expose/keep-exposed.ts'),
    import('./expose/local-app.ts'),
    locateHub(options),
  ]);
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stopping.abort());
  for (const port of ports) {
    connectToApp(ports, { port, family: 4 }).then(
      (socket) => socket.destroy(),
      () => console.error(`Nothing listens on port ${port} of this machine yet.`),
    );
  }
  await keepExposed({
    ports,
    replace: options.replace === true,
    findHub,
    report: (progress) => print(options, { ...progress, ports }, [describe(progress, ports)]),
    signal: stopping.signal,
  });
}

async function expose(ports: number[], options: ExposeOptions): Promise<void> {
  const refuse = (message: string, next: string) => new WheelhouseError('invalid_argument', message, { next });
  if ([options.list, options.release, options.replace].filter(Boolean).length > 1) {
    throw refuse('--list, --release and --replace do not go together.', 'Give one of them.');
  }
  if (options.list) return list(options);
  if (ports.length === 0) throw refuse('No port is named.', "Name your app's port: wheelhouse expose 3000");
  const { MAX_PORTS_PER_COMMAND: most } = await loadApi();
  if (ports.length > most) throw refuse(`One command takes at most ${most} ports.`, 'Run another for the rest.');
  return options.release ? release(ports, options) : serve(ports, options);
}

export function addExpose(program: Command): void {
  addCommand(program, {
    usage: 'expose',
    description: "let your account's browsers open these ports of this machine as localhost, for as long as it runs",
    example: 'expose 3000 8080',
    json: true,
  })
    .argument('[port...]', 'the ports of your app', addPort)
    .option('--replace', 'take the ports from another command of your account, which then ends')
    .option('--release', "end the command that has these ports, and let them mean the hub's machine again")
    .option('--list', "list your account's exposed ports")
    .option('--user <name>', 'on a local hub, act as this account (default: owner)')
    .action((ports: number[] | undefined, options: ExposeOptions) => expose(ports ?? [], options));
}
