import { useEffect, useState } from 'react';
import type { RequestView } from '../../protocol/api/requests.ts';
import { headingOf } from '../pages/requests/wording.ts';
import notifierUrl from './notifier.js?url';

declare global {
  interface Window {
    trustedTypes?: { createPolicy<Rules>(name: string, rules: Rules): Rules };
  }
}

const supported = window.isSecureContext && 'Notification' in window && 'serviceWorker' in navigator;

const ANNOUNCED = 'announced-until';

async function register(): Promise<ServiceWorkerRegistration> {
  const rules = { createScriptURL: (_: string) => notifierUrl };
  const policy = window.trustedTypes?.createPolicy('notifier', rules) ?? rules;
  const registration = await navigator.serviceWorker.register(policy.createScriptURL(notifierUrl));
  const starting = registration.installing ?? registration.waiting;
  while (!registration.active && starting && starting.state !== 'redundant') {
    await new Promise((changed) => starting.addEventListener('statechange', changed, { once: true }));
  }
  return registration;
}

let notifier: Promise<ServiceWorkerRegistration> | undefined;

/** Shows a notification for each request that no tab has announced yet, and takes down those that are settled. */
async function announce(waiting: RequestView[]): Promise<void> {
  notifier ??= register();
  const registration = await notifier;
  const announcedUntil = Number(localStorage.getItem(ANNOUNCED));
  const fresh = waiting.filter((request) => request.created_at > announcedUntil);
  localStorage.setItem(ANNOUNCED, String(Math.max(announcedUntil, ...fresh.map((request) => request.created_at))));
  for (const request of fresh) {
    await registration.showNotification(headingOf(request), {
      body: request.summary,
      tag: request.id,
      requireInteraction: true,
      data: { url: `/requests/${request.id}` },
    });
  }
  for (const shown of await registration.getNotifications()) {
    if (!waiting.some((request) => request.id === shown.tag)) shown.close();
  }
}

let announcing = Promise.resolve();

export function useAnnouncements(waiting: RequestView[] | undefined): void {
  useEffect(() => {
    if (!waiting || !supported || Notification.permission !== 'granted') return;
    // One at a time, so that an older list cannot close a notification that a newer one has shown.
    announcing = announcing.then(() => announce(waiting)).catch(reportError);
  }, [waiting]);
}

export function useNotificationPermission() {
  const [permission, setPermission] = useState(supported ? Notification.permission : ('unsupported' as const));
  return { permission, ask: async () => setPermission(await Notification.requestPermission()) };
}
