import type { Command } from 'commander';
import type { Hub } from '../hub.ts';
import { addCommand, type CommonOptions } from './command.ts';

interface ServeOptions extends CommonOptions {
  port?: string;
  host?: string;
  publicUrl?: string;
  allow?: string[];
  isolation?: string;
  quiet?: boolean;
}

// One Ctrl-C arrives twice under npm: from the terminal, and passed on by npm.
const ECHO_MS = 1000;

/** Resolves with the first signal to stop. A later one ends the process at once, which browsers survive. */
function stopSignal(): Promise<NodeJS.Signals> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      process.on(signal, () => {
        firstAt ??= Date.now();
        if (Date.now() - firstAt > ECHO_MS) process.exit(1);
        resolve(signal);
      });
    }
  });
}

/** The hub is of use without browsers, so this warns and does not refuse. */
async function warnOfFaults({ services: { browsers, logger } }: Hub): Promise<void> {
  for (const { name, ok, detail, fix } of await browsers.runtime.check()) {
    if (!ok) logger.warn({ check: name, fix }, `Browsers cannot start: ${detail}`);
  }
}

async function serve(options: ServeOptions): Promise<void> {
  const [{ loadSettings }, { createLogger }] = await Promise.all([
    import('../config/load.ts'),
    import('../base/logger.ts'),
  ]);
  const { port, host, publicUrl: public_url, isolation, allow } = options;
  const settings = loadSettings(options, { port, host, public_url, isolation, egress: { allow } });
  const logger = createLogger(settings.log_level);
  // A closed terminal must not end the hub in the middle of its shutdown.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  process.on('unhandledRejection', (reason) => logger.error({ err: reason }, 'A background task failed'));

  const [{ startHub }, { welcome }] = await Promise.all([import('../hub.ts'), import('./welcome.ts')]);
  const stopped = stopSignal();
  const hub = await startHub(settings, logger);
  console.log(await welcome(hub.services, !options.quiet));
  await warnOfFaults(hub);

  const sleep = (await stopped) === 'SIGINT';
  logger.info(sleep ? 'Putting browsers to sleep' : 'Shutting down; browsers run on for the next hub');
  await hub.close({ sleep });
  process.exit(0);
}

export function addServe(program: Command): void {
  addCommand(program, { usage: 'serve', description: 'run the hub', example: 'serve --allow localhost:3000' })
    .option('--port <port>', 'the one port (default: 8931)')
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--public-url <url>', 'the address that people and clients use, such as that of a reverse proxy')
    .option(
      '--allow <host[:port]>',
      'let browsers reach a private or loopback address; may be repeated, and replaces egress.allow',
      (rule: string, earlier: string[] = []) => [...earlier, rule],
    )
    .option('--isolation <mode>', '"none" switches sandboxes off; see docs/security.md')
    .option('--quiet', 'print no sign-in link and no token, for output that goes to a log')
    .action(serve);
}
