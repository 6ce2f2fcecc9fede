import type { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';

const MAX_ISSUES = 5;

/** Names the field and the rule, and never repeats a value. */
export function describeIssues(error: z.ZodError): string {
  const issues = error.issues.slice(0, MAX_ISSUES).map(({ path, message }) => {
    const rule = /received undefined$/.test(message) ? 'is required' : shorten(message, 300);
    return path.length > 0 ? `${shorten(path.join('.'), 100)}: ${rule}` : rule;
  });
  return `${issues.join('; ')}.`;
}

/** A flat schema cannot say which arguments each action needs. */
export function needed<Value>(value: Value | undefined, name: string, action: string): Value {
  if (value !== undefined) return value;
  throw new WheelhouseError('invalid_argument', `The action ${action} needs \`${name}\`.`, {
    next: `Add \`${name}\`.`,
  });
}
