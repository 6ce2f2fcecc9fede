import { ERROR_CODES } from '../../src/base/errors.ts';
import { shorten } from '../../src/base/text.ts';
import { fc, SEED } from '../harness/seeded.ts';

/** `SCALE=10` tries ten times as many. */
const SCALE = Number(process.env.SCALE || 1);

/** Each `name` has cases of its own. They are not shrunk, since a hub remembers the calls that came before. */
export function casesFor(name, arbitrary, count) {
  const seed = [...name].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) | 0, SEED);
  return fc.sample(arbitrary, { seed, numRuns: Math.ceil(count * SCALE), unbiased: true });
}

/** What is wrong with a failure in Wheelhouse's own form, if anything. */
export function flawOf({ error_code, message }) {
  if (error_code === 'internal' || !ERROR_CODES.includes(error_code)) return `the code ${error_code}`;
  if (/did not (finish|answer) in time/.test(message)) return 'no answer before the deadline';
  if (!message || /\[object Object\]|\n\s+at .*:\d+/.test(message)) return `the message ${JSON.stringify(message)}`;
  return undefined;
}

/** The errors that the hub has logged since this was last asked. */
export function newErrors(hub) {
  return hub.log
    .splice(0)
    .map((line) => JSON.parse(line))
    .filter(({ level }) => level === 'error')
    .map(({ msg, err }) => shorten(`${msg}: ${err?.stack ?? ''}`, 500));
}

export const shown = (value) =>
  JSON.stringify(value, (_, part) => (typeof part === 'string' ? shorten(part, 120) : part));
