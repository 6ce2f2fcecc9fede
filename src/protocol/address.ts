import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';

const HOST_AND_PORT = /^(?!(?:javascript|file|tel|sms|mailto|about|chrome):)[\w.-]+:\d+(?:[/?#]|$)/i;
const LOCAL_HOST = /^(?:(?:[\w-]+\.)*localhost|\d+(?:\.\d+){3}|\[[\da-f:.]+\])(?:[:/?#]|$)/i;

function parse(text: string): URL | undefined {
  const asWritten = URL.canParse(text) && !HOST_AND_PORT.test(text);
  if (!asWritten && /^(?:[\\/.~]|[a-z][\w+.-]*:\/\/)/i.test(text)) return undefined;
  const full = asWritten ? text : `${LOCAL_HOST.test(text) ? 'http' : 'https'}://${text}`;
  return URL.canParse(full) ? new URL(full) : undefined;
}

/** The address to open for what an agent wrote. Chromium gets the parsed form, so no spelling means something else. */
export function toAddress(text: string): string {
  const url = parse(text.trim());
  if (!url) {
    throw new WheelhouseError('invalid_argument', `${JSON.stringify(shorten(text, 200))} is not a web address.`, {
      next: 'Give one such as https://example.com/page.',
      details: { error: 'InvalidUrl' },
    });
  }
  const blank = url.protocol === 'about:' && url.pathname === 'blank';
  if (blank || ['http:', 'https:', 'data:'].includes(url.protocol)) return url.href;
  throw new WheelhouseError('permission_denied', `${shorten(url.protocol, 40)} addresses are refused.`, {
    next: 'Only http:, https:, data: and about:blank can be opened. Stored files are read with browser_files.',
    details: { error: 'InvalidUrl' },
  });
}

/** An address fit for the journal: no credentials, and none of the content that a data: address carries. */
export function withoutSecrets(address: string): string {
  if (!URL.canParse(address)) return 'an invalid address';
  const url = new URL(address);
  if (url.protocol === 'data:') return 'data:';
  url.username = '';
  url.password = '';
  return shorten(url.href, 900);
}

/** Undefined unless the origin is an HTTP or HTTPS one. */
export function webOriginOf(address: string): string | undefined {
  const origin = URL.parse(address)?.origin;
  return origin?.startsWith('http') ? origin : undefined;
}
