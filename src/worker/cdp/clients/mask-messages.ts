import type { SessionDeps } from '../../session/feature.ts';
import { withMasks } from '../../walker/occurrences.ts';
import type { Params } from './messages.ts';

/** A shorter value would match parts of the protocol by chance. */
const MIN_MASKED_LENGTH = 6;

/** Bytes and cookies, which a mask would corrupt. */
const LEFT_WHOLE = /^(Page\.(captureScreenshot|printToPDF|screencastFrame)|IO\.read|\w+\.get(All)?Cookies)$/;

/** Masks, in a result or an event, what the store or a person has typed into an open site. What a client typed stays. */
export function maskMessage({ host, views }: SessionDeps, method: string, message: Params): Params {
  const { secrets } = host.masker;
  if (secrets.all().every(({ kind }) => kind === 'field') || LEFT_WHOLE.test(method)) return message;
  const guarded = secrets
    .of(views.documents().map(({ site }) => site))
    .filter(({ kind, value }) => kind !== 'field' && value.length >= MIN_MASKED_LENGTH);
  if (guarded.length === 0 || message.base64Encoded === true) return message;
  return JSON.parse(JSON.stringify(message), (key, value: unknown) => {
    if (typeof value !== 'string' || key.endsWith('Id')) return value;
    const spans = guarded.flatMap(({ find }) => find(value));
    return spans.length === 0 ? value : withMasks(value, spans);
  });
}
