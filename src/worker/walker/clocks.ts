const UNIT = '(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)';

const TICKING = new RegExp(
  [
    String.raw`(?<![\d:])\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\.?)?(?!\d)`,
    String.raw`\b(?:\d+|an?|a few)\s?${UNIT}\s(?:ago|left|remaining)\b`,
    String.raw`\bin\s\d+\s?${UNIT}\b`,
    String.raw`\b\d+(?:\.\d+)?\s?(?:ms|s|secs?|seconds?)\b`,
    String.raw`\bjust now\b`,
  ].join('|'),
  'gi',
);

const DAY_MS = 86_400_000;

const isAboutNow = (digits: string) => Math.abs(Number(digits.padEnd(13, '0')) - Date.now()) < DAY_MS;

/** The text with whatever only tells the time replaced by one sign. */
export const withoutClocks = (text: string) =>
  text.replace(TICKING, '⏱').replace(/\b\d{10}(\d{3})?\b/g, (digits) => (isAboutNow(digits) ? '⏱' : digits));

const CLOCK_NAME = /(^|[^a-z])(clock|timer|countdown)([^a-z]|$)/i;

export const isClock = (element: Element) =>
  element.role === 'timer' || CLOCK_NAME.test(`${element.getAttribute('id')} ${element.getAttribute('class')}`);
