import { redactBody, redactHeader, redactUrl } from '../../logs/redaction.ts';
import type { TraceEvent } from './trace-event.ts';

const EVENTS_AT_ONCE = 500;
/** In these categories, the page chooses an event's name. */
const NAMED_BY_PAGE = /user_timing|blink\.console/;

const isHeader = (value: unknown): value is { name: string; value: string } =>
  typeof value === 'object' &&
  value !== null &&
  'name' in value &&
  'value' in value &&
  typeof value.name === 'string' &&
  typeof value.value === 'string';

/** The file that DevTools opens, masked as the network log is. */
export function* traceFile(events: TraceEvent[], maskSecrets: (text: string) => string): Iterable<string> {
  const masked = new Map<string, string>();
  function mask(text: string): string {
    const result = masked.get(text) ?? maskSecrets(redactBody(redactUrl(text), ''));
    masked.set(text, result);
    return result;
  }
  function maskValue(_: string, value: unknown): unknown {
    if (isHeader(value)) return { ...value, value: redactHeader(value.name, value.value) };
    return typeof value === 'string' ? mask(value) : value;
  }
  function lineOf({ name, args = {}, ...rest }: TraceEvent): string {
    const start = JSON.stringify({ name: NAMED_BY_PAGE.test(rest.cat) ? mask(name) : name, ...rest }).slice(0, -1);
    return `${start},"args":${JSON.stringify(args, maskValue)}}`;
  }

  const metadata = { source: 'DevTools', dataOrigin: 'TraceEvents', startTime: new Date().toISOString() };
  yield `{"metadata":${JSON.stringify(metadata)},"traceEvents":[`;
  for (let start = 0; start < events.length; start += EVENTS_AT_ONCE) {
    const lines = events.slice(start, start + EVENTS_AT_ONCE).map(lineOf);
    yield `${start > 0 ? ',' : ''}\n${lines.join(',\n')}`;
  }
  yield '\n]}\n';
}
