import { isUtf8 } from 'node:buffer';
import { MAX_CONTENT_CHARACTERS } from '../../protocol/intent.ts';
import { redactBody } from '../logs/redaction.ts';

export interface PausedRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  hasPostData?: boolean;
  postDataEntries?: { bytes?: string }[];
}

export const headerOf = ({ headers }: PausedRequest, name: string) =>
  Object.entries(headers).find(([given]) => given.toLowerCase() === name)?.[1];

function textOf({ bytes }: { bytes?: string }): string {
  if (bytes === undefined) return '(a file or stream, which cannot be shown)';
  const data = Buffer.from(bytes, 'base64');
  return isUtf8(data) ? data.toString() : `(${data.length} bytes that are not text)`;
}

/** The body for the person who decides, with passwords and tokens masked. What cannot be shown is named. */
export function describeBody(request: PausedRequest): string | undefined {
  if (!request.hasPostData && !request.postDataEntries?.length) return undefined;
  const text = (request.postDataEntries ?? [{}]).map(textOf).join('');
  // The hub makes the last cut, after masking, so that it leaves no half of a password.
  return redactBody(text.slice(0, 2 * MAX_CONTENT_CHARACTERS), headerOf(request, 'content-type') ?? '');
}
