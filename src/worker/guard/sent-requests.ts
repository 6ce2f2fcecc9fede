import type { Request } from 'playwright-core';
import { shorten } from '../../base/text.ts';
import { MAX_SENT_REQUESTS, type SentRequest } from '../../protocol/call-details.ts';
import type { Masker } from '../masking.ts';

const MAX_COLLECTED = 100;

const changesSomething = ({ method }: SentRequest) => !/^(GET|HEAD)$/.test(method);

/** Collects what one call makes its page send, so that a person can later write a rule on it. */
export function collectSentRequests(masker: Masker) {
  const sent = new Map<string, SentRequest>();

  return {
    add(request: Request): void {
      const method = request.method();
      // Images, scripts and the like say nothing about what the step did.
      if (method === 'GET' && !/^(document|fetch|xhr)$/.test(request.resourceType())) return;
      const address = URL.parse(request.url());
      if (!address || !/^https?:$/.test(address.protocol) || sent.size >= MAX_COLLECTED) return;
      // A query often holds what was typed.
      const url = address.origin + address.pathname;
      sent.set(`${method} ${url}`, { method, url });
    },

    /** Masked, with those that change something first. */
    list: (): SentRequest[] =>
      [...sent.values()]
        .sort((one, other) => Number(changesSomething(other)) - Number(changesSomething(one)))
        .slice(0, MAX_SENT_REQUESTS)
        .map(({ method, url }) => ({ method: shorten(method, 20), url: shorten(masker.mask(url), 500) })),
  };
}

export type SentRequests = ReturnType<typeof collectSentRequests>;
