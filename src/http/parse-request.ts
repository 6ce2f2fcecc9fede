import type { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import { describeIssues } from '../tools/arguments.ts';

const MAX_ISSUES = 20;

/** For an issue whose schema has no message of its own. */
function inPlainWords(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'Fill this in';
      return { int: 'Use a whole number', number: 'Use a number' }[issue.expected as string] ?? 'Check this value';
    case 'too_small':
      if (issue.origin === 'array') return `Choose at least ${issue.minimum}`;
      if (issue.origin !== 'string') return `Use ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
      return issue.minimum === 1 ? 'Fill this in' : `Use at least ${issue.minimum} characters`;
    case 'too_big':
      if (issue.origin === 'array') return `Give at most ${issue.maximum}`;
      if (issue.origin !== 'string') return `Use ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}`;
      return `Use at most ${issue.maximum} characters`;
    case 'invalid_value':
      return `Choose one of ${issue.values.join(', ')}`;
    default:
      return 'Check this value';
  }
}

/** A failure's message is for a programmer. Its `details.issues` say the same by field, for a form to show. */
export function parseRequestPart(schema: z.ZodType | undefined, value: unknown, part: 'body' | 'query'): unknown {
  if (!schema) return undefined;
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const issues = schema.safeParse(value, { error: inPlainWords }).error?.issues.slice(0, MAX_ISSUES);
  throw new WheelhouseError('invalid_argument', `The ${part} is not valid. ${describeIssues(parsed.error)}`, {
    next: 'See /api/openapi.json for what this route takes.',
    details: {
      issues: issues?.map(({ path, message }) => ({
        field: shorten(path.join('.'), 100),
        message: shorten(message, 300).replace(/\.?$/, '.'),
      })),
    },
  });
}
