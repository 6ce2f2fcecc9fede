import { readdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { WheelhouseError } from '../../base/errors.ts';
import { PACKAGE_ROOT } from '../../base/installation.ts';
import { getAsset, PAGES } from '../../protocol/api/dashboard.ts';
import { type Route, route } from '../route.ts';

const BUILT = join(PACKAGE_ROOT, 'dist/dashboard');

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  // noVNC decodes JPEG tiles and draws the cursor through data: addresses.
  "img-src 'self' data:",
  "media-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
  // With these, no string can become markup or script, whatever a component does with it.
  "require-trusted-types-for 'script'",
  'trusted-types notifier',
].join('; ');

const GUARDS = {
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'x-frame-options': 'DENY',
  'x-content-type-options': 'nosniff',
  // An invitation's address is a credential.
  'referrer-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};

const MEDIA_TYPES: Record<string, string> = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
  '.txt': 'text/plain; charset=utf-8',
};

function notBuilt(cause: unknown): never {
  throw new WheelhouseError('unavailable', 'The dashboard has not been built.', {
    next: 'Run `npm run setup`.',
    cause,
  });
}

/** The dashboard's one document, which picks what to show from its address. It is also the standalone viewer. */
export async function dashboardDocument(): Promise<Response> {
  const html = await readFile(join(BUILT, 'index.html'), 'utf8').catch(notBuilt);
  return new Response(html, {
    headers: { ...GUARDS, 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' },
  });
}

/** Only a name that the folder lists is read, so no request can spell a path. */
async function readAsset(name: string) {
  const names = await readdir(join(BUILT, 'assets')).catch(notBuilt);
  if (!names.includes(name)) {
    throw new WheelhouseError('not_found', 'The dashboard has no such file.', { next: 'Reload the page.' });
  }
  const plain = await readFile(join(BUILT, 'assets', name));
  return { plain: new Uint8Array(plain), gzipped: new Uint8Array(await promisify(gzip)(plain)) };
}

export function dashboardRoutes(): Route[] {
  const assets = new Map<string, Awaited<ReturnType<typeof readAsset>>>();

  const serveAsset = route(getAsset, async ({ params: { name }, http }) => {
    const asset = assets.get(name) ?? (await readAsset(name));
    assets.set(name, asset);
    const compress = /\bgzip\b/.test(http.req.header('accept-encoding') ?? '');
    const namedByContent = /-[\w-]{8}\.\w+$/.test(name);
    return new Response(compress ? asset.gzipped : asset.plain, {
      headers: {
        ...GUARDS,
        ...(compress && { 'content-encoding': 'gzip' }),
        'content-type': MEDIA_TYPES[extname(name)] ?? 'application/octet-stream',
        'cache-control': namedByContent ? 'public, max-age=31536000, immutable' : 'no-cache',
        vary: 'accept-encoding',
      },
    });
  });

  return [serveAsset, ...PAGES.map((page) => route(page, dashboardDocument))];
}
