import { defineEndpoint } from './endpoint.ts';
import { getViewerPage } from './screens.ts';

export const getAsset = defineEndpoint({
  method: 'GET',
  path: '/assets/:name',
  summary: 'A script, style sheet, font or icon of the dashboard',
  access: 'public',
});

const PAGE_PATHS = [
  '/',
  '/sign-in',
  '/sign-up',
  '/invite/:token',
  '/consent',
  '/connect',
  '/browsers/:id',
  '/desktops/:name',
  '/requests',
  '/requests/:id',
  '/rules',
  '/routines',
  '/routines/:name',
  '/runs/:id',
  '/access',
  '/access/:part',
  '/account',
  '/ops',
  '/ops/:part',
  '/admin',
  '/admin/:part',
];

const PAGE_PATTERNS = [...PAGE_PATHS, getViewerPage.path].map(
  (path) => new RegExp(`^${path.replaceAll('.', '\\.').replace(/:\w+/g, '[^/]+')}$`),
);

export const isDashboardPage = (pathname: string) => PAGE_PATTERNS.some((pattern) => pattern.test(pathname));

/** Public, because each is the same empty document: what it shows comes from the API, after signing in. */
export const PAGES = PAGE_PATHS.map((path) =>
  defineEndpoint({ method: 'GET', path, summary: 'A page of the dashboard', access: 'public' }),
);
