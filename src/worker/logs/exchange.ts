import { isUtf8 } from 'node:buffer';
import type { Request, Response } from 'playwright-core';
import { within } from '../../base/waiting.ts';
import { createMasker, type Masker } from '../masking.ts';
import { redactBody, redactHeader, redactUrl } from './redaction.ts';

/** One request of a page. Headers and bodies stay with Playwright and Chromium until someone asks. */
export interface Exchange {
  request: Request;
  startedAt: number;
  response?: Response;
  finished: boolean;
  /** When it finished or failed. */
  endedAt?: number;
  sizes?: ReturnType<Request['sizes']>;
  /** It was still open during a private takeover, so what it received is not shown. */
  sealed?: true;
}

export type Header = { name: string; value: string };
export type Body = { text: string } | { bytes: Buffer } | { missing: string };

const PART_WAIT_MS = 2000;
const MAX_BODY_BYTES = 32 * 1024 ** 2;

/** Chromium never answers for some requests, or for any while the page is blocked. */
const briefly = <T>(work: Promise<T>) =>
  within(work, PART_WAIT_MS, () => new Error('No answer')).catch(() => undefined);

/** A status, or why there is none. */
export function outcomeOf({ request, response }: Exchange): string {
  const headers = response?.headers() ?? {};
  if (headers['x-wheelhouse-blocked']) return 'blocked by the egress rules';
  if (headers['x-wheelhouse-unreachable']) return 'failed (unreachable)';
  if (response) return String(response.status());
  const failure = request.failure()?.errorText;
  return failure ? `failed (${failure})` : 'pending';
}

/** Reads an exchange's parts with every secret masked: those that the worker knows, and those that it carries. */
export function readerOf(exchange: Exchange, masker: Masker) {
  const { request, response } = exchange;
  const carried = createMasker();
  const carry = (value: string) => carried.secrets.add({ value, kind: 'field', site: '' });
  const mask = (text: string) => carried.mask(masker.mask(text, [request.url()]));

  function toBody(bytes: Buffer, contentType = ''): Body {
    if (isUtf8(bytes) && !bytes.includes(0)) {
      return { text: mask(redactBody(bytes.toString(), contentType, carry)) };
    }
    // Latin-1 maps each byte to one character and back, so a secret between binary parts is masked as well.
    const spelled = bytes.toString('latin1');
    const masked = mask(redactBody(spelled, contentType, carry));
    return { bytes: masked === spelled ? bytes : Buffer.from(masked.replaceAll('•', '*'), 'latin1') };
  }

  async function headersOf(message: Request | Response | undefined): Promise<Header[]> {
    if (!message) return [];
    const known = Object.entries(message.headers()).map(([name, value]) => ({ name, value }));
    const sent = response ? await briefly(message.headersArray()) : undefined;
    return (sent ?? known).map(({ name, value }) => ({ name, value: mask(redactHeader(name, value)) }));
  }

  async function responseBody(): Promise<Body> {
    if (!response) return { missing: 'no response' };
    if (exchange.sealed) return { missing: 'not recorded: it arrived during a private takeover' };
    if (request.redirectedTo()) return { missing: 'a redirect' };
    if (!exchange.finished) return { missing: request.failure() ? 'cut off' : 'still arriving, or unread by the page' };
    const sizes = await briefly(request.sizes());
    if ((sizes?.responseBodySize ?? 0) > MAX_BODY_BYTES) return { missing: 'too large to keep' };
    const bytes = await briefly(response.body());
    if (!bytes) return { missing: 'no longer kept: bodies go when their page is left' };
    return toBody(bytes, response.headers()['content-type']);
  }

  const url = redactUrl(request.url(), carry);
  const posted = request.postDataBuffer();
  const requestBody = posted ? toBody(posted, request.headers()['content-type']) : undefined;
  return {
    url: mask(url),
    requestBody,
    requestHeaders: () => headersOf(request),
    responseHeaders: () => headersOf(response),
    responseBody,
  };
}
