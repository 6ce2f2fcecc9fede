import { within } from '../../base/waiting.ts';
import { formatSize } from '../../protocol/file-name.ts';
import type { Exchange } from './exchange.ts';

const SIZE_WAIT_MS = 500;

/** Asked when a list is read, so that a request costs nothing until then. Undefined while Chromium has not said. */
async function bodyBytes(exchange: Exchange): Promise<number | undefined> {
  if (!exchange.finished || exchange.sealed) return undefined;
  exchange.sizes ??= exchange.request.sizes();
  const sizes = await within(exchange.sizes, SIZE_WAIT_MS, () => new Error('No answer')).catch(() => undefined);
  // For an answer from a cache nothing was transferred, and Playwright takes the headers' size off that.
  return sizes && Math.max(0, sizes.responseBodySize);
}

/** How long a request took and how large its body was on the wire, such as `120 ms 4.2 KB`. */
export async function costOf(exchange: Exchange): Promise<string> {
  const { request, response, startedAt, endedAt } = exchange;
  const { responseStart, responseEnd } = request.timing();
  if (endedAt === undefined) {
    // Chromium never reports the end of a body that the page does not read.
    const toHeaders = response && responseStart >= 0;
    return toHeaders ? `${Math.round(responseStart)} ms to headers` : `${Date.now() - startedAt} ms so far`;
  }
  const bytes = await bodyBytes(exchange);
  const ms = response && responseEnd >= 0 ? Math.round(responseEnd) : endedAt - startedAt;
  if (bytes === undefined) return `${ms} ms`;
  const hasBody =
    request.method() === 'GET' && response?.status() === 200 && response.headers()['content-length'] !== '0';
  return `${ms} ms ${bytes === 0 && hasBody ? 'cached' : formatSize(bytes)}`;
}
