import { expect, test } from 'vitest';
import { documentLeft, staleRef } from '../view/documents.ts';
import { asOutcomeUnknown } from './tab-command.ts';

test('a page that vanishes under an action gives outcome_unknown, and no advice to try again', () => {
  expect(documentLeft()).toMatchObject({ code: 'unavailable', next: 'Try again.' });
  expect(asOutcomeUnknown(documentLeft(), false)).toMatchObject({
    code: 'outcome_unknown',
    next: 'Take a snapshot to see where things stand.',
  });
});

test('an error that already says what happened is not changed to outcome_unknown', () => {
  const error = staleRef('removed');
  expect(asOutcomeUnknown(error, true)).toBe(error);
});
