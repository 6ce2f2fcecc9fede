import { expect, test } from 'vitest';
import { fieldErrorsOf, toApiError } from './errors.ts';

const shown = (failure) => {
  const { message, next } = toApiError({ error_code: 'invalid_argument', message: 'No.', details: {}, ...failure });
  return [message, next].filter(Boolean).join(' ');
};

test.each([
  ['List the browsers with browser_control (action "list").', 'No.'],
  ['See /api/openapi.json for what this route takes.', 'No.'],
  ['Tell your user. Ask an admin.', 'No. Ask an admin.'],
  ['Check what happened before you repeat the call.', 'No.'],
  [
    'An admin can add it to tools.process.allowed_signals.',
    'No. An admin can add it to tools.process.allowed_signals.',
  ],
])('the next step %j is shown to a person as %j', (next_step, expected) => expect(shown({ next_step })).toBe(expected));

test('errors for a missing role or a deleted item show no route or id', () => {
  const details = { required_role: 'admin', role: 'viewer' };
  expect(shown({ message: 'This route (List accounts) needs the admin role.', details })).toBe(
    'This needs the admin role, and yours is viewer. Ask an admin.',
  );
  expect(shown({ error_code: 'not_found', message: 'There is no token tok_k3v9x0q2m7ta.' })).not.toContain('tok_');
});

test('a validation error is shown at the field named last in its path', () => {
  const issues = [
    { field: 'options.timezone', message: 'Use a time zone.' },
    { field: 'origins.3', message: 'Too long.' },
  ];
  const error = toApiError({ error_code: 'invalid_argument', message: 'The body is not valid.', details: { issues } });
  expect(fieldErrorsOf(error)).toEqual({ timezone: 'Use a time zone.', origins: 'Too long.' });
});
