import { WheelhouseError } from '../base/errors.ts';
import type { Settings } from '../config/settings.ts';
import { hostAndPort } from '../protocol/address-rule.ts';

export const PROXIES = ['nginx', 'caddy'] as const;

interface Tls {
  certificate?: string;
  key?: string;
}

interface Site extends Tls {
  url: URL;
  /** The hub's `host:port`, as seen from its own machine. */
  upstream: string;
  hubNote: string;
}

function nginx({ url, hubNote, upstream, certificate, key }: Site): string {
  const port = url.port || '443';
  const letsEncrypt = `/etc/letsencrypt/live/${url.hostname}`;
  const redirect = `
server {
    listen 80;
    listen [::]:80;
    server_name ${url.hostname};
    access_log off;
    return 308 ${url.origin}$request_uri;
}
`;
  return `# Wheelhouse at ${url.origin}. Save as /etc/nginx/conf.d/wheelhouse.conf, then: nginx -t && nginx -s reload
${hubNote}

map $http_upgrade $wheelhouse_connection {
    default upgrade;
    ""      "";
}

upstream wheelhouse {
    server ${upstream} max_fails=0;
    keepalive 16;
    # Less than the hub's own, so that no request is sent down a connection that the hub is closing.
    keepalive_timeout 60s;
}

server {
    listen ${port} ssl;
    listen [::]:${port} ssl;
    server_name ${url.hostname};

    ssl_certificate "${certificate ?? `${letsEncrypt}/fullchain.pem`}";
    ssl_certificate_key "${key ?? `${letsEncrypt}/privkey.pem`}";
    ssl_protocols TLSv1.2 TLSv1.3;
    add_header Strict-Transport-Security "max-age=31536000" always;

    # Sign-in, invitation and file links carry their secret in the address. The hub keeps its own journal.
    # Below crit, the error log quotes the address of each request that fails.
    access_log off;
    error_log stderr crit;

    location / {
        proxy_pass http://wheelhouse;
        proxy_http_version 1.1;
        proxy_set_header Host $http_host;
        proxy_set_header X-Forwarded-For $remote_addr;
        proxy_set_header X-Forwarded-Proto https;

        # Screens are WebSockets.
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection $wheelhouse_connection;

        # Events and files stream both ways. The hub has its own limits on size, and names the one that was passed.
        proxy_buffering off;
        proxy_request_buffering off;
        client_max_body_size 0;
        proxy_read_timeout 1h;

        # A redirect during OAuth sign-in repeats the client's whole address, which can pass the default of 4k.
        proxy_buffer_size 16k;
        proxy_buffers 4 16k;

        # A tool call must never run twice.
        proxy_next_upstream off;
    }
}
${url.port ? '' : redirect}`;
}

function caddy({ url, hubNote, upstream, certificate, key }: Site): string {
  return `# Wheelhouse at ${url.origin}. Add to /etc/caddy/Caddyfile, then: systemctl reload caddy
${hubNote}

${url.origin} {
${certificate ? `\ttls "${certificate}" "${key}"\n` : ''}\theader Strict-Transport-Security "max-age=31536000"
\treverse_proxy ${upstream} {
\t\ttransport http {
\t\t\t# Less than the hub's own, so that no request is sent down a connection that the hub is closing.
\t\t\tkeepalive 60s
\t\t}
\t}
\t# Caddy logs an unhandled error with its address, and sign-in, invitation and file links carry their secret there.
\thandle_errors {
\t\trespond "Wheelhouse is not answering." 502
\t}
}
`;
}

function refuse(message: string, next: string): never {
  throw new WheelhouseError('invalid_argument', message, { next });
}

/** The `host:port` at which a hub with these settings answers on its own machine. */
function localAddress({ host, port }: Pick<Settings, 'host' | 'port'>): string {
  return hostAndPort({ '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host, port);
}

export function proxyConfig(
  proxy: (typeof PROXIES)[number],
  settings: Pick<Settings, 'host' | 'port' | 'public_url'>,
  tls: Tls = {},
): string {
  if (!settings.public_url?.startsWith('https:')) {
    refuse(
      'A TLS proxy needs the https address that people will use.',
      'Set public_url in the settings, or pass --public-url https://wheelhouse.example.com here and to `serve`.',
    );
  }
  if (settings.port === 0) refuse('A proxy cannot find a hub whose port is 0.', 'Set port, or pass --port.');
  if (Boolean(tls.certificate) !== Boolean(tls.key)) refuse('A certificate and its key go together.', 'Pass both.');
  const upstream = localAddress(settings);
  const hubNote = `# The hub's own settings need these two, the second so that each visitor has a sign-in limit of their own:
#   public_url: ${settings.public_url}
#   trusted_proxies: ["${upstream.replace(/^\[|\]?:\d+$/g, '').replace(/^localhost$/, '127.0.0.1')}"]`;
  const site = { url: new URL(settings.public_url), upstream, hubNote, ...tls };
  const unsafe =
    [site.url.host, site.upstream].find((address) => !/^[\w.:[\]-]+$/.test(address)) ??
    [tls.certificate, tls.key].find((path) => path && /["\\${}\p{Cc}]/u.test(path));
  if (unsafe) refuse(`${unsafe} cannot be written in ${proxy}'s configuration.`, 'Use a plainer name.');
  return { nginx, caddy }[proxy](site);
}
