// A service worker, because phones show notifications through nothing else. It handles no request and caches nothing.

self.addEventListener('install', () => self.skipWaiting());

async function open(url) {
  const windows = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const showing = windows.find((window) => window.url.includes(url.split('/').at(-1)));
  await (showing ? showing.focus() : self.clients.openWindow(url));
}

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data.url));
});
