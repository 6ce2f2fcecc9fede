import { resolve } from 'node:path';
import { Argument, type Command } from 'commander';
import { PROXIES, proxyConfig } from '../upkeep/proxy-config.ts';
import { addCommand, type CommonOptions } from './command.ts';

interface ProxyOptions extends CommonOptions {
  publicUrl?: string;
  port?: string;
  certificate?: string;
  key?: string;
}

export function addProxyConfig(program: Command): void {
  addCommand(program, {
    usage: 'proxy-config',
    description: "print a TLS reverse proxy's configuration for this hub",
    example: 'proxy-config nginx --public-url https://wheelhouse.example.com',
    json: true,
  })
    .addArgument(new Argument('<proxy>', 'the proxy in front of the hub').choices(PROXIES))
    .option('--public-url <url>', 'the address that people will use, in place of the setting public_url')
    .option('--port <port>', "the hub's port, in place of the running hub's or the setting")
    .option('--certificate <file>', "the certificate chain, in place of Let's Encrypt's")
    .option('--key <file>', "the certificate's private key")
    .action(async (proxy: (typeof PROXIES)[number], options: ProxyOptions) => {
      const { loadSettings } = await import('../config/load.ts');
      const settings = loadSettings(options, { public_url: options.publicUrl, port: options.port });
      const { runningHub } = await import('../store/data-folder.ts');
      // A hub may have got its port from a flag, which the settings do not show.
      const running = options.port === undefined ? runningHub(settings.data_dir) : undefined;
      const port = running ? Number(new URL(running.url).port || 80) : settings.port;
      const [certificate, key] = [options.certificate, options.key].map((path) => path && resolve(path));
      const text = proxyConfig(proxy, { ...settings, port }, { certificate, key });
      process.stdout.write(options.json ? `${JSON.stringify({ proxy, text })}\n` : text);
    });
}
