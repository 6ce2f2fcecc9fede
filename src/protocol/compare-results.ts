import type { StepResult } from './step.ts';

/** The `t` is that of "can't". */
const REFUSING_WORD = /^(not?|t|cannot|unable|fail\w*|error|invalid|denied|declined|rejected)$/;

const quoted = (texts: string[]) => texts.map((text) => JSON.stringify(text)).join(', ');
const withoutNumbers = (text: string) => text.toLowerCase().replace(/\d+/g, '0').replace(/\s+/g, ' ').trim();
const wordsOf = (text: string) => new Set(withoutNumbers(text).match(/[\p{L}\p{N}]+/gu));

const isRefusal = (words: Set<string>) => [...words].some((word) => REFUSING_WORD.test(word));

/** Two messages are the same one if most of their words are, since a message may name its record. */
function saysTheSame(one: string, other: string): boolean {
  const [first, second] = [wordsOf(one), wordsOf(other)];
  const shared = [...first].filter((word) => second.has(word)).length;
  const most = Math.max(first.size, second.size);
  return (shared === most || 2 * shared > most) && isRefusal(first) === isRefusal(second);
}

const newIn = (now: string[] = [], saved: string[] = []) =>
  now.filter((text) => !saved.some((known) => saysTheSame(known, text)));

/** The parts of an address that name a page. A fragment counts where it is a route, as in `#/orders`. */
function segmentsOf({ pathname, hash }: URL): string[] {
  const route = /^#!?\//.test(hash) ? hash.replace(/^#!?|\?.*/g, '') : '';
  return `${pathname}/${route}`.split('/').filter(Boolean);
}

const lettersOf = (text: string) => text.toLowerCase().replace(/%[\da-f]{2}|[^a-z\d]/g, '');

/** The same page, perhaps of another record: parts of the path may differ where they are ids or come from `values`. */
function isSamePage(saved: string, now: string, values: readonly string[]): boolean {
  const [one, other] = [URL.parse(saved), URL.parse(now)];
  if (!one || !other) return saved === now;
  const [before, after] = [segmentsOf(one), segmentsOf(other)];
  const slugs = values.map(lettersOf).filter(Boolean);
  const namesRecord = (was: string, is: string) =>
    (/\d/.test(was) && /\d/.test(is)) ||
    (was.length >= 16 && was.length === is.length) ||
    slugs.some((slug) => lettersOf(is) === slug || (slug.length > 3 && lettersOf(is).includes(slug)));
  return (
    one.host === other.host &&
    before.length === after.length &&
    before.every((was, index) => was === after[index] || namesRecord(was, after[index] ?? ''))
  );
}

const placeOf = (address = '') => address.replace(/[?#].*/s, '');

/**
 * How what followed a step differs from what followed it when it was saved, in sentences that quote the page. None
 * means that the two resemble each other. `values` are the parameters' values in this run.
 */
export function compareResults(saved: StepResult, now: StepResult, values: readonly string[] = []): string[] {
  const errors = newIn(now.errors, saved.errors);
  const invalid = (now.invalidFields ?? []).filter((name) => !saved.invalidFields?.includes(name));
  const failed = (now.failedRequests ?? []).filter(
    (request) => !saved.failedRequests?.some((known) => withoutNumbers(known) === withoutNumbers(request)),
  );
  const elsewhere =
    saved.url && now.url && (saved.navigated || now.navigated) && !isSamePage(saved.url, now.url, values);
  const otherDialog =
    now.dialog && !(saved.dialog?.type === now.dialog.type && saysTheSame(saved.dialog.message, now.dialog.message));
  const [said, says] = [saved, now].map(({ alerts = [], messages = [] }) => [...alerts, ...messages]);
  const alerts = newIn(now.alerts, said);
  const isSilent = said?.length && newIn(said, says).length === said.length;
  return [
    now.asksForPassword && !saved.asksForPassword && 'The page asks for a password, so the login may have ended.',
    (now.status ?? 0) >= 400 && now.status !== saved.status && `The site answered with HTTP status ${now.status}.`,
    errors.length > 0 && `The page shows an error: ${quoted(errors)}.`,
    invalid.length > 0 && `These fields were refused: ${quoted(invalid)}.`,
    failed.length > 0 && `A request failed: ${quoted(failed)}.`,
    elsewhere && `The tab is at ${placeOf(now.url)}, and was at ${placeOf(saved.url)} when the step was saved.`,
    saved.navigated && !now.navigated && !elsewhere && 'No new page loaded, as one did when the step was saved.',
    otherDialog && `An unexpected dialog opened: ${quoted([now.dialog?.message ?? ''])}.`,
    saved.dialog && !now.dialog && `The dialog ${quoted([saved.dialog.message])} did not open.`,
    alerts.length > 0 && `The page shows an unexpected alert: ${quoted(alerts)}.`,
    isSilent && `The page did not say ${quoted(said)}.`,
    saved.fieldsCleared && now.fieldsCleared === false && 'The form still holds what was entered.',
    saved.downloads?.length && !now.downloads?.length && 'No download began.',
    saved.newTabs?.length && !now.newTabs?.length && 'No new tab opened.',
    saved.fileChooser && !now.fileChooser && 'No file chooser opened.',
    now.tabClosed && !saved.tabClosed && 'The tab closed.',
    saved.checked !== undefined &&
      now.checked === !saved.checked &&
      `It is now ${now.checked ? 'checked' : 'unchecked'}, and was not when the step was saved.`,
  ].filter((difference) => typeof difference === 'string');
}
