import type { Page } from 'playwright-core';
import { webOriginOf } from '../../protocol/address.ts';
import { redactUrl } from '../logs/redaction.ts';
import type { Masker } from '../masking.ts';
import type { SessionDeps } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import type { EventRecord, Source, Spool } from './spool.ts';

export type Recording = ReturnType<typeof createRecording>;

const ADDRESS = /\bhttps?:\/\/[^\s"'<>]+/g;

/** Hides known secrets, and what an address carries under the name of one. */
export function maskerFor(masker: Masker, from: string[]): (text: string) => string {
  const mask = masker.maskFrom(from);
  return (text) => mask(text.replace(ADDRESS, (address) => redactUrl(address)));
}

export function mapStrings<T>(data: T, change: (text: string) => string): T {
  if (typeof data === 'string') return change(data) as T;
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, change)) as T;
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, mapStrings(value, change)])) as T;
}

/** A person's secret may be any word, also one that the format needs. */
export const maskEvent = (masker: Masker, event: EventRecord['event'], from: string[]): EventRecord['event'] => ({
  ...mapStrings(event, maskerFor(masker, from)),
  type: event.type,
});

/** A trace while one run of Chromium adds to it. */
export function createRecording(session: SessionDeps, spool: Spool) {
  const { host, tabs, views } = session;
  let privateAt = 0;

  return {
    session,
    spool,
    /** The stylesheets, images and fonts that the trace has, by address. */
    assets: new Set<string>(),
    /** What is under way, and must be written before the trace ends. */
    pending: new Set<Promise<unknown>>(),
    isOn: () => spool.isRecording() && host.takeover.mode !== 'private',
    notePrivate() {
      privateAt = Date.now();
    },
    /** Whether something that began at `since` may be kept: no part of it was in a private takeover. */
    mayKeep: (since: number) => host.takeover.mode !== 'private' && privateAt < since,

    /** `url` is for content that is not of the tab's present page. */
    sourceOf(page: Page, url?: string): Source {
      const tab = tabs.of(page);
      const address = url ?? (tab ? urlOf(tab) : page.url());
      const originOf = (each: string) => webOriginOf(each) ?? 'about:blank';
      return { url: originOf(address), from: [...new Set([address, ...views.addressesIn(page)].map(originOf))] };
    },

    add(kind: EventRecord['kind'], source: Source, event: EventRecord['event'], files?: string[]): void {
      views.rememberTypedSecrets();
      spool.add({ kind, ...source, event: maskEvent(host.masker, event, source.from), files });
    },
  };
}
