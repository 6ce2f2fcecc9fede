// A real Chromium gives these orders only now and then, on a busy machine.
import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { createRouteGuard } from './routes.ts';

function rig() {
  const context = new EventEmitter();
  const page = { context: () => context };
  const exposed = [];
  let onDocument;
  const mayRoute = createRouteGuard({
    host: { takeover: { mode: 'none' } },
    context,
    tabs: { list: () => [{ page }], onOpened: (listener) => listener({ page }) },
    views: {
      separation: { inTab: () => [], expose: (documents) => exposed.push(...documents.map(({ url }) => url)) },
      onDocument: (listener) => {
        onDocument = listener;
      },
    },
  });
  function request(url, isPage) {
    const frame = { page: () => page, parentFrame: () => null };
    const made = { url: () => url, isNavigationRequest: () => isPage, frame: () => frame, serviceWorker: () => null };
    context.emit('request', made);
    return made;
  }
  return { context, exposed, mayRoute, request, arrive: (url) => onDocument({ page, isTop: true, url }) };
}

test('a script that is routed before its page is reported exposes that page, and not the next', () => {
  const { exposed, mayRoute, request, arrive } = rig();
  request('http://shop.test/sign-in', true);
  mayRoute(request('http://shop.test/app.js', false));
  arrive('http://shop.test/sign-in');
  request('http://shop.test/next', true);
  arrive('http://shop.test/next');
  expect(exposed).toEqual(['http://shop.test/sign-in']);
});

test('a request that is routed after a navigation has failed does not count against a later page', () => {
  const { context, exposed, mayRoute, request, arrive } = rig();
  context.emit('requestfailed', request('http://shop.test/download', true));
  mayRoute(request('http://shop.test/api', false));
  request('http://shop.test/next', true);
  arrive('http://shop.test/next');
  expect(exposed).toEqual([]);
});
