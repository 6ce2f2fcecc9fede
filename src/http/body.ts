import { WheelhouseError } from '../base/errors.ts';
import { readAtMost } from '../base/read-at-most.ts';
import type { HttpContext } from './route.ts';

/** Reads a JSON body of at most `maxBytes`. An empty one means `{}`. */
export async function readJson(http: HttpContext, maxBytes: number): Promise<unknown> {
  const { incoming } = http.env;
  const tooLarge = () =>
    new WheelhouseError('resource_exhausted', `The request is over limits.request_body (${maxBytes} bytes).`, {
      next: 'Send large files to POST /api/files, or through a link from browser_files.',
      details: { limit: 'limits.request_body', max: maxBytes, status: 413 },
    });
  if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge();
  const bytes = await readAtMost(incoming.iterator({ destroyOnReturn: false }), maxBytes, tooLarge);
  const text = new TextDecoder().decode(bytes);
  try {
    return text.trim() === '' ? {} : JSON.parse(text);
  } catch {
    throw new WheelhouseError('invalid_argument', 'The body is not JSON.', { next: 'Send one JSON object.' });
  }
}
