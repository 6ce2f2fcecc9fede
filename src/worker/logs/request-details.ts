import { shorten } from '../../base/text.ts';
import type { Excerpt, REQUEST_PARTS } from '../../protocol/commands/logs.ts';
import { formatSize } from '../../protocol/file-name.ts';
import type { WorkerHost } from '../call.ts';
import { stage } from '../files/staging.ts';
import { characterBudget } from './excerpt.ts';
import { type Body, type Exchange, type Header, outcomeOf, readerOf } from './exchange.ts';

type Part = (typeof REQUEST_PARTS)[number];

const fromHeaders = (headers: Header[]): Body =>
  headers.length > 0 ? { text: headers.map(({ name, value }) => `${name}: ${value}`).join('\n') } : { missing: 'none' };

function show(body: Body, part: Part, max: number): string {
  if ('missing' in body) return `(${body.missing})`;
  const how = `part "${part}" with \`filename\` saves all of it`;
  if ('bytes' in body) return `(${formatSize(body.bytes.length)} of binary data; ${how})`;
  if (body.text.length <= max) return body.text || '(empty)';
  return `${shorten(body.text, max)}\n(cut at ${max} of ${body.text.length} characters; ${how})`;
}

export async function detailsOf(
  host: WorkerHost,
  exchange: Exchange,
  { index, part, toFile }: { index: number; part?: Part; toFile: boolean },
): Promise<Excerpt> {
  const { request } = exchange;
  const reader = readerOf(exchange, host.masker);
  const parts: Record<Part, () => Promise<Body>> = {
    'request-headers': async () => fromHeaders(await reader.requestHeaders()),
    'request-body': async () => reader.requestBody ?? { missing: 'none' },
    'response-headers': async () => fromHeaders(await reader.responseHeaders()),
    'response-body': reader.responseBody,
  };
  const { responseEnd } = request.timing();
  const took = responseEnd >= 0 ? `, ${Math.round(responseEnd)} ms` : '';
  const summary = `Request ${index}: ${outcomeOf(exchange)} (${request.resourceType()}${took}).`;
  const budget = toFile ? Number.POSITIVE_INFINITY : characterBudget(host);

  if (part) {
    const body = await parts[part]();
    if (!toFile || 'missing' in body) return { summary, text: show(body, part, budget) };
    return { summary, text: '', staged: await stage(host.spec, 'text' in body ? body.text : body.bytes) };
  }
  const names = (Object.keys(parts) as Part[]).filter((name) => name !== 'request-body' || reader.requestBody);
  const sections = await Promise.all(
    names.map(async (name) => `# ${name}\n${show(await parts[name](), name, Math.floor(budget / 5))}`),
  );
  const text = [`${request.method()} ${shorten(reader.url, budget / 5)}`, ...sections].join('\n');
  return toFile ? { summary, text: '', staged: await stage(host.spec, text) } : { summary, text };
}
